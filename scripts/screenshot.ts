// Makes docs/nexus.svg from a real run: the vendors' own TUIs and `nexus top` in tmux, on scripted models.
// Build first, then: sh scripts/offline.sh npx tsx scripts/screenshot.ts
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Task } from '../src/protocol/task.js';
import { inTerminal } from '../test/support/terminal.js';
import { REPOSITORY, World } from '../test/support/world.js';
import type { ScriptedModel } from '../test/vendors/models/scripted-model.js';
import { installLastingVendor } from '../test/vendors/rigs/rig.js';
import { ENDINGS, play, prepare, RIGS, type Harness } from './screenshot/scene.js';
import { toSvg } from './screenshot/svg.js';
import { untilShown } from './screenshot/until.js';

const [COLUMNS, ROWS, DASHBOARD_ROWS] = [150, 54, 25];
const TITLE = 'nexus top, Claude Code and Codex in tmux. The programs are real; the model is scripted.';
const TMUX_CONF = `set -g default-terminal tmux-256color
set -as terminal-features ',*:RGB'
set -g focus-events on
set -g status-style bg=colour236,fg=colour250
set -g status-right ''
set -g pane-border-status top
set -g pane-border-style fg=colour240
set -g pane-active-border-style fg=colour240
set -g pane-border-format ' #[fg=colour252,bold]#{@caption}#[default] '
`;

/** Brings the panes of two tasks' authors into one window, under the dashboard. */
async function arrange(world: World, tasks: Task[]): Promise<void> {
  const panes = await Promise.all(tasks.map(async ({ agent }) => (await world.show(agent!)).tmux!.pane));
  const [left, right] = panes as [string, string];
  const size = ['-x', String(COLUMNS), '-y', String(ROWS - 1)];
  const top = await world.tmux('new-session', '-dP', '-F', '#D', '-s', 'shop', '-n', 'team', ...size, 'nexus top');
  await world.tmux('join-pane', '-dv', '-s', left, '-t', top);
  await world.tmux('join-pane', '-dh', '-s', right, '-t', left);
  await world.tmux('resize-pane', '-t', top, '-y', String(DASHBOARD_ROWS));
  const captions = [...tasks.map(({ id, title }) => `${id}: ${title}`), 'nexus top'];
  for (const [index, pane] of [...panes, top].entries()) {
    await world.tmux('set-option', '-p', '-t', pane, '@caption', captions[index]!);
  }
}

const world = new World();
// Inside HOME, so that the TUIs call them ~/shop and ~/.nexus.
Object.assign(world, { project: world.directory('home/shop') });
Object.assign(world.env, { NEXUS_HOME: world.directory('home/.nexus'), COLORTERM: 'truecolor' });
const models = {} as Record<Harness, ScriptedModel>;
try {
  world.write('home/.tmux.conf', `${TMUX_CONF}${await world.nexus('tmux', 'init')}\n`);
  world.write('home/.nexus/config.toml', '[alerts]\nmessage = false\nbell = false\n');
  for (const rig of Object.values(RIGS)) models[rig.harness as Harness] = await installLastingVendor(world, rig);
  await prepare(world);
  await arrange(world, await play(await world.client(), world.project, models));
  const terminal = inTerminal(world, ['tmux', '-u', 'attach', '-t', 'shop'], { columns: COLUMNS, rows: ROWS });
  const screen = await untilShown(() => terminal.screen(), ENDINGS);
  const leak = [world.root, REPOSITORY, hostname()].find((secret) => screen.includes(secret));
  if (leak) throw new Error(`The screen shows ${leak}:\n${screen}`);
  writeFileSync('docs/nexus.svg', toSvg(terminal.emulator, TITLE));
} finally {
  for (const model of Object.values(models)) model.close();
  await world.close();
}
