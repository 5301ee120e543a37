from wince.service.mcp.tool import Tool

TOOLS: tuple[Tool, ...] = ()
