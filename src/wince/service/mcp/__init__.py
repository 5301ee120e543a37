"""The MCP server. A module for each group of tools."""
