// Makes docs/nexus.svg from a real run: the vendors' own TUIs and `nexus top` in tmux, on scripted models.
// Build first, then: sh scripts/offline.sh npx tsx scripts/screenshot.ts
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { inTerminal } from '../test/support/terminal.js';
import { REPOSITORY, World } from '../test/support/world.js';
import type { ScriptedModel } from '../test/vendors/models/scripted-model.js';
import { installLastingVendor } from '../test/vendors/rigs/rig.js';
import { adjustSettings, CAST, ENDINGS, play, type Name } from './screenshot/scene.js';
import { toSvg } from './screenshot/svg.js';
import { untilShown } from './screenshot/until.js';

const [COLUMNS, ROWS, DASHBOARD_ROWS] = [150, 57, 16];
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

/** Brings two agents' panes into one window, under the dashboard. */
async function arrange(world: World): Promise<void> {
  const paneOf = async (name: Name): Promise<string> => (await world.show(name)).tmux!.pane;
  const [ada, bea] = [await paneOf('ada'), await paneOf('bea')];
  const size = ['-x', String(COLUMNS), '-y', String(ROWS - 1)];
  const top = await world.tmux('new-session', '-dP', '-F', '#D', '-s', 'shop', '-n', 'team', ...size, 'nexus top');
  await world.tmux('join-pane', '-dv', '-s', ada, '-t', top);
  await world.tmux('join-pane', '-dh', '-s', bea, '-t', ada);
  await world.tmux('resize-pane', '-t', top, '-y', String(DASHBOARD_ROWS));
  for (const [pane, caption] of Object.entries({ [ada]: 'ada', [bea]: 'bea', [top]: 'nexus top' })) {
    await world.tmux('set-option', '-p', '-t', pane, '@caption', caption);
  }
}

const world = new World();
// Inside HOME, so that the TUIs call it ~/shop.
Object.assign(world, { project: world.directory('home/shop') });
world.env.COLORTERM = 'truecolor';
const models = {} as Record<Name, ScriptedModel>;
try {
  world.write('home/.tmux.conf', `${TMUX_CONF}${await world.nexus('tmux', 'init')}\n`);
  world.write('nexus/config.toml', '[alerts]\nmessage = false\nbell = false\n');
  for (const { name, rig } of CAST) models[name] = await installLastingVendor(world, rig);
  adjustSettings(world);
  for (const { name, role, rig } of CAST) {
    await world.launch(
      '--name',
      name,
      '--project',
      'shop',
      '--role',
      role,
      '--tmux',
      '--detach',
      rig.harness,
      ...rig.argv('headed'),
    );
    await world.until(name, 'idle');
  }
  await arrange(world);
  const terminal = inTerminal(world, ['tmux', '-u', 'attach', '-t', 'shop'], { columns: COLUMNS, rows: ROWS });
  await play(world, models);
  // The first in the list is the agent that waits.
  terminal.type('g');
  const screen = await untilShown(() => terminal.screen(), ENDINGS);
  const leak = [world.root, REPOSITORY, hostname()].find((secret) => screen.includes(secret));
  if (leak) throw new Error(`The screen shows ${leak}:\n${screen}`);
  writeFileSync('docs/nexus.svg', toSvg(terminal.emulator, TITLE));
} finally {
  for (const model of Object.values(models)) model.close();
  await world.close();
}
