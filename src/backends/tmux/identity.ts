// A server that an agent's shell started would hand that agent's identity to every later pane.
import { isHarnessMarker } from '../../harnesses/registry.js';
import { IDENTITY_VARIABLES } from '../../protocol/principal.js';
import { isImpersonal } from '../../system/environment.js';
import { variablesOf } from '../../system/process-details.js';
import { runIfUp, type Server } from './server.js';
import type { TmuxCommand } from './syntax.js';

/** Goes along with other commands, so that a server with nothing to remove costs no process. */
export const SHOW_ENVIRONMENT: TmuxCommand = ['show-environment', '-g'];

/** Only Nexus sets these. A token alone may be the user's own, from `nexus register`. */
const PROOF = ['NEXUS_RUNTIME', 'NEXUS_LAUNCH'];

/**
 * Takes an agent's identity out of the server's global environment, given what SHOW_ENVIRONMENT printed. Its secrets
 * and its harness's settings for tools, such as an editor that does nothing, go too.
 */
export async function disown(server: Server, printed: string): Promise<void> {
  const names: string[] = printed.match(/^\w+(?==)/gm) ?? [];
  if (!PROOF.some((name) => names.includes(name))) return;
  // What tmux.conf or the user has set since is not in the process's own environment.
  const pid = Number(await runIfUp(server, [['display-message', '-p', '#{pid}']]));
  const inherited = pid ? variablesOf(pid).map((variable) => variable.slice(0, variable.indexOf('='))) : [];
  const own = [...PROOF, ...IDENTITY_VARIABLES, 'NEXUS_PORT', 'NEXUS_WORKTREE'];
  const theirs = PROOF.some((name) => inherited.includes(name)) ? inherited.filter((name) => !isImpersonal(name)) : [];
  const unset = names.filter((name) => own.includes(name) || isHarnessMarker(name) || theirs.includes(name));
  await runIfUp(
    server,
    unset.map((name) => ['set-environment', '-gu', name]),
  );
}
