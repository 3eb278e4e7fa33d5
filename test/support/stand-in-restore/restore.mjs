// Stands in for a tmux plugin that restores sessions. It brings back names, positions and directories as plain
// shells, leaves alone a pane that is there already, and replaces that pane if it is the server's only one.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const [file] = process.argv.slice(2);
const tmux = (...args) => spawnSync('tmux', ['-u', ...args], { encoding: 'utf8' }).stdout.trim();
const survey = () =>
  tmux('list-panes', '-a', '-F', '#{session_name} #{window_index} #{pane_index} #{pane_id}')
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));

const isAlone = survey().length === 1;
for (const [number, saved] of JSON.parse(readFileSync(file, 'utf8')).entries()) {
  const { session, window, pane, name, directory, text, command } = saved;
  const inSession = survey().filter((row) => row[0] === session);
  const inWindow = inSession.filter((row) => row[1] === window);
  const existing = inWindow.find((row) => row[2] === pane);
  if (existing && !isAlone) continue;

  const target = `=${session}:${window}`;
  const shell = ['-P', '-F', '#{pane_id}', '-c', directory];
  if (text) {
    writeFileSync(`${file}.${number}`, `${text}\n`);
    shell.push(`cat '${file}.${number}'; exec /bin/sh`);
  }
  let id;
  if (inWindow.length > 0) id = tmux('split-window', '-d', '-t', inWindow.at(-1)[3], ...shell);
  else if (inSession.length > 0) id = tmux('new-window', '-d', '-t', target, ...shell);
  else {
    id = tmux('new-session', '-d', '-s', session, ...shell);
    tmux('move-window', '-s', id, '-t', target);
  }
  if (existing) tmux('kill-pane', '-t', existing[3]);
  tmux('rename-window', '-t', id, name);
  if (command) tmux('send-keys', '-t', id, command, 'Enter');
}
tmux('set-option', '-g', '@restored', 'yes');
