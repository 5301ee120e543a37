// The scope lock's tool. Wince says whether to offer it, and how to describe it.
//
// The SDK takes its tools before Wince can be asked, and runs an approved call before the first step. So the tool is
// always there by name, but is listed among the others, and so reaches the model, only while the gate is on.

import { jsonSchema, type Tool, type ToolSet } from "ai";
import type { ToolDefinition } from "../shared/relay.ts";

const NAME = "wince_scope_lock";

export class ScopeTool {
  /** The app's, and this one. */
  readonly tools: ToolSet;
  #isOffered = false;

  /** Undefined for an app that has no tools, or its own of this name. */
  static beside(tools: ToolSet | undefined): ScopeTool | undefined {
    return tools && Object.keys(tools).length && !Object.hasOwn(tools, NAME) ? new ScopeTool(tools) : undefined;
  }

  constructor(tools: ToolSet) {
    this.tools = { ...tools };
    this.offer([]);
  }

  offer(definitions: ToolDefinition[]): void {
    const found = definitions.find(({ name }) => name === NAME);
    const value: Tool = {
      description: found?.description ?? "",
      inputSchema: jsonSchema(found?.parameters ?? { type: "object" }),
      execute: () => "Scope declared.",
    };
    this.#isOffered = Boolean(found);
    Object.defineProperty(this.tools, NAME, { value, enumerable: this.#isOffered, configurable: true });
  }

  /** For a step that the app limits to some of its tools. Undefined if that limit needs no change. */
  among(active: readonly string[] | undefined): string[] | undefined {
    return this.#isOffered && active?.length ? [...active, NAME] : undefined;
  }
}
