import { Nexus } from '../client/nexus.js';
import { Output } from './output.js';

/** What every command works with. */
export interface CommandContext {
  nexus: Nexus;
  out: Output;
}

export function openContext(json: boolean): CommandContext {
  const context = { nexus: new Nexus(), out: new Output(json) };
  context.nexus.calls.caller.onWarning = (warning) => context.out.warnOnce(warning);
  context.nexus.calls.caller.onNotice = (text) => context.out.note(text);
  return context;
}
