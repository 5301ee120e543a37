import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerAuto } from "./auto.ts";
import { registerCalls } from "./calls.ts";
import { registerClassifier } from "./classifier.ts";
import { registerCollapse } from "./collapse.ts";
import { registerCommands } from "./commands.ts";
import { registerConversation } from "./conversation.ts";
import { registerEffort } from "./effort.ts";
import { registerQuestions } from "./questions.ts";
import { registerReminders } from "./reminders.ts";
import { registerSettings } from "./settings.ts";
import { registerState, State } from "./state.ts";
import { registerTools } from "./tools.ts";

const ROLL_CALL = "wince:roll-call";
/** pi calls the handlers of an event in this order. */
const PARTS: ((pi: ExtensionAPI, state: State) => void | Promise<void>)[] = [
  registerState,
  registerReminders,
  registerConversation,
  registerSettings,
  registerCalls,
  registerCollapse,
  registerEffort,
  registerAuto,
  registerQuestions,
  registerTools,
  registerClassifier,
  registerCommands,
];

/** pi does not start if this throws. */
export default async function wince(pi: ExtensionAPI): Promise<void> {
  if (!isFirstCopy(pi)) return;
  const state = new State();
  for (const register of PARTS) {
    try {
      await register(pi, state);
    } catch (error) {
      console.error(`Wince: ${register.name} failed, and pi goes on without it: ${error}. Run \`wince doctor\`.`);
    }
  }
}

/** Wince may be installed in several ways at once, and pi does not start with two tools of one name. */
function isFirstCopy(pi: ExtensionAPI): boolean {
  const roll = { copies: 0 };
  pi.events.emit(ROLL_CALL, roll);
  pi.events.on(ROLL_CALL, (later) => (later as typeof roll).copies++);
  return roll.copies === 0;
}
