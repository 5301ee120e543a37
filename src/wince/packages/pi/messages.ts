type Content = string | readonly { type: string; text?: string }[];

export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

export function isAllText(content: Exclude<Content, string>): boolean {
  return content.every((block) => block.type === "text");
}
