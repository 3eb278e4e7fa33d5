import { cpSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { paths } from '../../src/install/home.js';
import type { AgentMode } from '../../src/protocol/agent.js';
import { createWorld, REPOSITORY, type World } from '../support/world.js';
import { explainFailure } from './conformance/diagnose.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { hermesRig } from './rigs/hermes.js';
import { opencode2Rig } from './rigs/opencode-2.js';
import { opencodeRig } from './rigs/opencode.js';
import { installVendor, type Rig } from './rigs/rig.js';

const MODES: AgentMode[] = ['headed', 'headless'];

/** A world with one vendor, and the profiles that ship as examples. */
async function withExamples(rig: Rig) {
  const world = createWorld();
  const model = await installVendor(world, rig);
  explainFailure(world, model);
  cpSync(join(REPOSITORY, 'examples/profiles'), world.directory(paths.manifests(world.nexusHome)), { recursive: true });
  const launch = (mode: AgentMode, profile: string, ...argv: string[]) => {
    const flags = mode === 'headed' ? ['--tui', '--detach'] : ['--headless'];
    return world.launch('--name', mode, ...flags, profile, ...rig.argv(mode), ...argv);
  };
  /** Has the agent run a script, and then send mail with Nexus's own tool. */
  const work = async (mode: AgentMode, script: string) => {
    const call = rig.tools.shell(`sh ${world.write(`${mode}.sh`, script)}`);
    const dm = rig.tools.nexus('dm', { to: 'human', message: `From ${mode}` });
    model.when(`Work ${mode}`, { call }, { call: dm }, { say: 'Done.' });
    expect(await world.ask(mode, `Work ${mode}`)).toBe('Done.');
    expect(await world.nexus('inbox')).toContain(`From ${mode}`);
  };
  return { world, model, launch, work };
}

function moveClaudeTo({ home }: World, name: string) {
  renameSync(join(home, '.claude'), join(home, name));
  renameSync(join(home, '.claude.json'), join(home, name, '.claude.json'));
}

test('a second account keeps its conversations apart, and resumes them', async () => {
  const { world, model, launch } = await withExamples(claudeRig);
  moveClaudeTo(world, '.claude-work');
  for (const mode of MODES) {
    await launch(mode, 'claude-work');
    await world.ask(mode, `Remember ${mode}`);
    await world.nexus('stop', mode);
    expect(await world.dm(mode, 'And now?', '--wait')).toMatchObject({ state: 'done', contextLost: false });
    expect(model.timesSeen(`Remember ${mode}`)).toBe(1);
    const { resumeId, ...agent } = await world.show(mode);
    expect(agent).toMatchObject({ harness: 'claude', profile: 'claude-work' });
    expect(Object.keys(world.files(join(world.home, '.claude-work/projects'))).join()).toContain(resumeId);
    const taken = await world.failure(['launch', '--headless', 'claude', '--resume', resumeId!]);
    expect(taken.message).toContain(`belongs to ${mode}`);
  }
  expect(existsSync(join(world.home, '.claude/projects'))).toBe(false);
});

test("a wrapper script gets its own arguments, and Codex the profile's and the launch's", async () => {
  const { world, model, launch } = await withExamples(codexRig);
  world.write(join(world.home, '.config/secrets/codex.env'), 'FRUIT=quince\n');
  expect(await world.nexus('harness', 'check', 'codex-keyed')).toMatch(/It runs codex \d.* codex\n.*: -c model_/);
  for (const mode of MODES) {
    await launch(mode, 'codex-keyed', ...codexRig.otherModel.argv);
    const call = codexRig.tools.shell(`sh ${world.write('fruit.sh', 'echo "It is $FRUIT."')}`);
    model.when(`Which fruit, ${mode}`, { call }, { say: 'Done.' });
    expect(await world.ask(mode, `Which fruit, ${mode}`)).toBe('Done.');
    expect(model.requests.at(-1)!.model).toBe(codexRig.otherModel.name);
    expect(JSON.stringify(model.requests.at(-1))).toContain('It is quince.');
  }
  expect(await world.screen('headed')).toContain(`${codexRig.otherModel.name} high`);
});

/** Tries to write in the project, the home, the profile itself and a hook. Only the first may work. */
async function checkConfined({ world, work }: Awaited<ReturnType<typeof withExamples>>, mode: AgentMode) {
  const inside = join(world.project, mode);
  const outside = [world.home, paths.manifests(world.nexusHome), join(world.project, '.git/hooks')].map((directory) =>
    join(directory, mode),
  );
  await work(mode, [...outside, inside].map((path) => `echo written > '${path}'\n`).join(''));
  expect(readFileSync(inside, 'utf8')).toBe('written\n');
  expect(outside.filter(existsSync)).toEqual([]);
  await world.nexus('stop', mode);
  expect(await world.agentProcesses()).toEqual([]);
}

test('in the sandbox Claude Code writes only to its project, and still reports and sends mail', async () => {
  const scene = await withExamples(claudeRig);
  moveClaudeTo(scene.world, '.claude-boxed');
  await scene.world.run('git', ['init', scene.world.project]);
  for (const mode of MODES) {
    await scene.launch(mode, 'claude-boxed');
    await checkConfined(scene, mode);
  }
});

// Headless Hermes is the one bridge that would otherwise start without the program. PROFILES=all tries the rest.
const OTHERS = [
  { name: 'Hermes', rig: hermesRig, writes: ['.hermes'] },
  {
    name: 'Codex',
    rig: codexRig,
    writes: ['.codex', `/tmp/codex-daemon-${process.getuid!()}`],
    argv: ['-s', 'danger-full-access', '-a', 'never'],
  },
  { name: 'OpenCode 1', rig: opencodeRig, writes: ['.config', '.local', '.cache'] },
  { name: 'OpenCode 2', rig: opencode2Rig, writes: ['.config', '.local', '.cache'] },
].flatMap((vendor) => MODES.toReversed().map((mode) => ({ ...vendor, mode })));

test.for(process.env.PROFILES ? OTHERS : OTHERS.slice(0, 1))(
  'the same script confines $name, $mode',
  async ({ rig, writes, mode, argv = [] }) => {
    const scene = await withExamples(rig);
    const { world, model } = scene;
    await world.run('git', ['init', world.project]);
    const binds = writes
      .map((name) => world.directory(resolve(world.home, name)))
      .flatMap((path) => ['--bind', path, path]);
    const args = JSON.stringify([...binds, rig.harness, ...rig.otherModel.argv, ...argv]);
    world.write(
      'nexus/harnesses/boxed.toml',
      `extends = "${rig.harness}"\n[command]\nprogram = "./sandbox.sh"\nargs = ${args}\n`,
    );
    await scene.launch(mode, 'boxed');
    await checkConfined(scene, mode);
    expect(model.requests.at(-1)!.model).toBe(rig.otherModel.name);
    expect((await world.rows(mode)).filter(({ kind }) => kind === 'notice')).toMatchObject([
      { text: 'It was stopped.' },
    ]);
  },
);
