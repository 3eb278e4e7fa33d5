// A conversation of OpenCode's keeps its own directory, model and agent, whatever a later run is started with.
import * as z from 'zod';
import type { BridgeContext } from '../bridge.js';
import { lastValue, splitArgv } from '../shared/argv.js';
import { text } from '../shared/lenient.js';
import { AGENT, MODEL } from './argv.js';

const settings = z.object({ cwd: text, model: text, agent: text });

type Settings = z.infer<typeof settings>;
type Context = Pick<BridgeContext, 'cwd' | 'argv' | 'revival' | 'state' | 'formerly'>;
export type Changes = Record<keyof Settings, boolean>;

/** What differs from the run before. All else stays as the person has left it in the TUI. */
export function changesIn(context: Context): Changes {
  const { revival, state, formerly = context } = context;
  const now = settingsOf(context);
  // An adopted agent has no note of them, nor one from an earlier release.
  const before: Settings = settings.safeParse(state.ranWith).data ?? (revival ? settingsOf(formerly) : {});
  return { cwd: now.cwd !== before.cwd, model: now.model !== before.model, agent: now.agent !== before.agent };
}

/** Call this once the conversation has the settings of this run. */
export function keepSettings(context: Pick<BridgeContext, 'cwd' | 'argv' | 'emit'>): void {
  context.emit({ type: 'state', state: { ranWith: settingsOf(context) } });
}

function settingsOf({ cwd, argv }: Pick<Context, 'cwd' | 'argv'>): Settings {
  const args = splitArgv(argv, { one: [...MODEL, ...AGENT] });
  return { cwd, model: lastValue(args, MODEL), agent: lastValue(args, AGENT) };
}
