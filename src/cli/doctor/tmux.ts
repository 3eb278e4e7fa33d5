import { findTrouble, hasLines } from '../../backends/tmux/advice.js';
import { readSetup } from '../../backends/tmux/setup.js';
import type { Environment } from '../../system/programs.js';
import type { Finding } from '../../ui/findings.js';
import { ok, warning } from './finding.js';

const CHECK = 'tmux.conf';

/** Whether the lines of `nexus tmux init` are in force. They are optional, so nothing is said without them. */
export async function checkTmuxSetup(env: Environment): Promise<Finding[]> {
  const setup = await readSetup(env);
  if (!hasLines(setup)) return [];
  const trouble = findTrouble(setup);
  return [trouble ? warning(CHECK, trouble.message, trouble.fix) : ok(CHECK, "Nothing overrides Nexus's lines.")];
}
