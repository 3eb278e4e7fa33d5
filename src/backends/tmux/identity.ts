// A server that an agent's shell started would hand that agent's identity to every later pane.
import { isHarnessMarker } from '../../harnesses/registry.js';
import { IDENTITY_VARIABLES } from '../../protocol/principal.js';
import { runIfUp, type Server } from './server.js';
import type { TmuxCommand } from './syntax.js';

/** Goes along with other commands, so that a server with nothing to remove costs no process. */
export const SHOW_ENVIRONMENT: TmuxCommand = ['show-environment', '-g'];

/** Only Nexus sets these. A token alone may be the user's own, from `nexus register`. */
const PROOF = ['NEXUS_RUNTIME', 'NEXUS_LAUNCH'];

/** Takes an agent's identity out of the server's global environment, given what SHOW_ENVIRONMENT printed. */
export async function disown(server: Server, printed: string): Promise<void> {
  const unset = identityIn(printed.match(/^\w+(?==)/gm) ?? []).map((name) => ['set-environment', '-gu', name]);
  if (unset.length > 0) await runIfUp(server, unset);
}

function identityIn(names: string[]): string[] {
  if (!PROOF.some((name) => names.includes(name))) return [];
  const own = [...PROOF, ...IDENTITY_VARIABLES, 'NEXUS_PORT', 'NEXUS_WORKTREE'];
  return names.filter((name) => own.includes(name) || isHarnessMarker(name));
}
