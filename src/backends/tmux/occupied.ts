import { spawnSync } from 'node:child_process';
import { isShell } from '../../system/foreground.js';
import { AGENT_MARK } from './pane.js';

const ANSWER_MS = 1000;

/** The ids of the user's panes in which a program runs. For completion, which cannot wait for a closer look. */
export function occupiedPanes(): string[] {
  const listing = ['list-panes', '-a', '-f', `#{==:#{${AGENT_MARK}},}`, '-F', '#{pane_id} #{pane_current_command}'];
  const { stdout } = spawnSync('tmux', listing, { encoding: 'utf8', timeout: ANSWER_MS });
  const rows = (stdout ?? '').split('\n').map((line) => line.split(' '));
  return rows.flatMap(([id, ...command]) => (id && !isShell(command) ? id : []));
}
