import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerClassifier } from "./classifier.ts";
import { registerCommands } from "./commands.ts";
import { registerQuestions } from "./questions.ts";
import { registerSettings } from "./settings.ts";
import { registerState, State } from "./state.ts";
import { registerTools } from "./tools.ts";

/** pi calls the handlers of an event in this order. */
const PARTS: ((pi: ExtensionAPI, state: State) => void | Promise<void>)[] = [
  registerState,
  registerSettings,
  // The session's hooks.

  // Tools and commands.
  registerQuestions,
  registerTools,
  registerClassifier,
  registerCommands,
];

/** pi does not start if this throws. */
export default async function wince(pi: ExtensionAPI): Promise<void> {
  const state = new State();
  for (const register of PARTS) {
    try {
      await register(pi, state);
    } catch (error) {
      console.error(`Wince: ${register.name} failed, and pi goes on without it: ${error}. Run \`wince doctor\`.`);
    }
  }
}
