import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerState, State } from "./state.ts";

/** pi calls the handlers of an event in this order. */
const PARTS: ((pi: ExtensionAPI, state: State) => void | Promise<void>)[] = [
  registerState,
  // The session's hooks.

  // Tools and commands.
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
