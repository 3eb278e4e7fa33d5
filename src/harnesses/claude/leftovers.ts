// A resumed conversation brings back its model and its permission mode, even once the arguments for them have gone.
import * as z from 'zod';
import type { BridgeContext, BridgeEvent } from '../bridge.js';
import { listOf } from '../shared/lenient.js';
import { splitClaudeArgv } from './argv.js';
import { settingsSources } from './settings.js';

const MODEL = '--model';
const MODE = '--permission-mode';

const remembered = z.object({ chosen: listOf(z.string()) });

/** The same context, whose argv asks for the default of each choice that was taken out, until a turn has had that. */
export function withoutLeftovers(context: BridgeContext): BridgeContext {
  const { argv, env, state, resumeId } = context;
  const flags = splitClaudeArgv(argv).map(({ flag }) => flag);
  const settings = settingsSources(context).map((source) => source.read());
  const defaults = {
    [MODEL]: settings.findLast(({ model }) => model)?.model ?? 'default',
    [MODE]: settings.findLast(({ permissions }) => permissions?.defaultMode)?.permissions?.defaultMode ?? 'manual',
  };
  const chosen = [
    ...(flags.includes(MODEL) || env.ANTHROPIC_MODEL ? [MODEL] : []),
    ...(flags.includes(MODE) || flags.includes('--dangerously-skip-permissions') ? [MODE] : []),
  ];
  const before = resumeId === null ? [] : remembered.parse(state).chosen;
  const dropped = Object.entries(defaults).filter(([flag]) => before.includes(flag) && !chosen.includes(flag));

  const emit = (event: BridgeEvent): void => {
    context.emit(event);
    if (event.type === 'turn_end' && event.outcome === 'completed' && dropped.splice(0).length > 0)
      context.emit({ type: 'state', state: { chosen } });
  };
  context.emit({ type: 'state', state: { chosen: [...chosen, ...dropped.map(([flag]) => flag)] } });
  return { ...context, emit, argv: [...dropped.map((each) => each.join('=')), ...argv] };
}
