// Makes docs/nexus.svg from a real run: `nexus top` over the vendors' own programs, on scripted models.
// Build first, then: sh scripts/offline.sh npx tsx scripts/screenshot.ts
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { nexusInTerminal } from '../test/support/terminal.js';
import { REPOSITORY, World } from '../test/support/world.js';
import type { ScriptedModel } from '../test/vendors/models/scripted-model.js';
import { installLastingVendor } from '../test/vendors/rigs/rig.js';
import { RIGS, setScene, type Harness } from './screenshot/scene.js';
import { frameOf, toSvg } from './screenshot/svg.js';
import { untilShown } from './screenshot/until.js';

/** At the width of a README, that many columns are drawn at their own size. */
const SIZE = { columns: 96, rows: 27 };
const LABEL = 'Real Claude Code and Codex, scripted model';
const TMUX_CONF = `set -g default-terminal tmux-256color
set -as terminal-features ',*:RGB'
set -g focus-events on
set -g status-style bg=colour236,fg=colour250
set -g status-left-length 20
set -g status-right ''
`;

const world = new World();
// Inside HOME, so that the TUIs call them ~/shop and ~/.nexus.
Object.assign(world, { project: world.directory('home/shop') });
Object.assign(world.env, { NEXUS_HOME: world.directory('home/.nexus'), COLORTERM: 'truecolor' });
const models = {} as Record<Harness, ScriptedModel>;
try {
  world.write('home/.tmux.conf', `${TMUX_CONF}${await world.nexus('tmux', 'init')}\n`);
  world.write('home/.nexus/config.toml', '[alerts]\nmessage = false\nbell = false\n');
  for (const rig of Object.values(RIGS)) models[rig.harness as Harness] = await installLastingVendor(world, rig);
  const { passCheck, submitOrders } = await setScene(world, models);

  const top = nexusInTerminal(world, ['top'], SIZE);
  const frames: string[] = [];
  const shoot = async (caption: string, ...patterns: RegExp[]): Promise<void> => {
    const screen = await untilShown(() => top.screen(), patterns);
    const leak = [world.root, REPOSITORY, hostname()].find((secret) => screen.includes(secret));
    if (leak) throw new Error(`The screen shows ${leak}:\n${screen}`);
    frames.push(frameOf(top.emulator, caption));
  };

  await shoot('nexus top: a backlog at every stage', /1 in review · 1 checking · 2 working · 2 queued/, /Math\.round/);
  passCheck();
  await shoot('t_3 passes its check and waits for you', /t_3 +◆ review/);
  top.type('l');
  await shoot('You read the diff of t_2, and press l', /Land t_2/);
  top.type('l');
  await shoot('t_2 has landed, so t_6 starts', /t_6 +● working/, /Commit \w+:/, /^ t_2 .*(landed|on main)/m);
  submitOrders();
  await untilShown(() => top.screen(), [/t_5 +◐ checking/]);
  top.type('gj');
  await shoot('Codex submits t_5, and its check runs', /▸ t_5/, /✓ cart/, /Commit \w+:/);
  top.type('j\r');
  await shoot('Enter takes you to the agent of t_4', /A coupon has to come off/, /esc to interrupt/);
  writeFileSync('docs/nexus.svg', toSvg(top.emulator, frames, LABEL));
} finally {
  for (const model of Object.values(models)) model.close();
  await world.close();
}
