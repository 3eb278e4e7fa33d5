import { findOutdated, findRelaunch, findTrouble, hasLines } from '../../backends/tmux/advice.js';
import { readSetup, type Setup } from '../../backends/tmux/setup.js';
import type { Environment } from '../../system/programs.js';
import type { Finding } from '../../ui/findings.js';
import { ok, warning } from './finding.js';

const CHECK = 'tmux.conf';

/** Whether the lines of `nexus tmux init`, which are optional, are in force, and whether a plugin would copy agents. */
export async function checkTmuxSetup(env: Environment): Promise<Finding[]> {
  const setup = await readSetup(env);
  const relaunch = findRelaunch(setup);
  return [
    ...(hasLines(setup) ? [checkLines(setup)] : []),
    ...(relaunch ? [warning(CHECK, relaunch.message, relaunch.fix)] : []),
  ];
}

function checkLines(setup: Setup): Finding {
  const trouble = findTrouble(setup) ?? findOutdated(setup);
  return trouble ? warning(CHECK, trouble.message, trouble.fix) : ok(CHECK, "Nothing overrides Nexus's lines.");
}
