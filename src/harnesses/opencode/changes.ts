// A conversation of OpenCode's keeps its own directory, model and agent, whatever a later run is started with.
import * as z from 'zod';
import type { BridgeContext } from '../bridge.js';
import { text } from '../shared/lenient.js';

const settings = z.object({ cwd: text, model: text, agent: text });

/** The agent's directory, and the values of `--model` and `--agent`. */
export type Settings = z.infer<typeof settings>;
export type Changes = Record<keyof Settings, boolean>;

/** What differs from the run before. All else stays as the person has left it in the TUI. */
export function changesSince({ state }: Pick<BridgeContext, 'state'>, now: Settings): Changes {
  const before = settings.safeParse(state.ranWith).data ?? {};
  return { cwd: now.cwd !== before.cwd, model: now.model !== before.model, agent: now.agent !== before.agent };
}

/** Call this once the conversation has these settings. */
export function keepSettings(context: Pick<BridgeContext, 'emit'>, ranWith: Settings): void {
  context.emit({ type: 'state', state: { ranWith } });
}
