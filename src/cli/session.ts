import { Nexus } from '../client/nexus.js';
import { Output } from './output.js';

/** What every command works with. */
export interface Session {
  nexus: Nexus;
  out: Output;
}

export function openSession(json: boolean): Session {
  const session = { nexus: new Nexus(), out: new Output(json) };
  session.nexus.calls.caller.onWarning = (warning) => session.out.warnOnce(warning);
  return session;
}
