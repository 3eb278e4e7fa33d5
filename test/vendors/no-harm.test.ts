// What a real vendor's shell starts, and what it is given.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { AgentMode } from '../../src/protocol/agent.js';
import { identify, isAlive } from '../../src/system/processes.js';
import { makeRepository } from '../support/repository.js';
import { createWorld } from '../support/world.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { hermesRig } from './rigs/hermes.js';
import { opencodeRig } from './rigs/opencode.js';
import { installVendor, type Rig } from './rigs/rig.js';

/** A dev server in a session of its own, which no vendor ends by itself. It prints the pid. */
const DETACH = 'c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" }); c.unref(); `${c.pid}`';

const CASES: [string, AgentMode, Rig, string[]][] = [
  ['Claude Code', 'headed', claudeRig, []],
  ['Claude Code', 'headless', claudeRig, []],
  // Its sandbox would end every process with the command that started it.
  ['Codex', 'headless', codexRig, ['--yolo']],
  ['OpenCode', 'headless', opencodeRig, []],
  ['Hermes', 'headless', hermesRig, []],
];

test.each(CASES)(
  '%s, %s: its tmux server outlives it, and it comes back with its own variables',
  async (_, mode, rig, argv) => {
    const world = createWorld();
    const model = await installVendor(world, rig);
    await makeRepository(world);
    const run = async (script: string, from = {}) => {
      const cue = `cue-${model.requests.length}`;
      model.when(cue, { call: rig.tools.shell(`sh '${world.write('script', script)}'`) });
      expect(await world.attempt(['dm', 'ada', cue, '--wait'], from)).toMatchObject({ exitCode: 0 });
      return world.files(world.home).out;
    };
    const where = mode === 'headed' ? ['--backend', 'pty'] : ['--headless'];
    const launch = ['launch', '--name', 'ada', '--worktree', ...where, rig.harness, ...rig.argv(mode), ...argv];
    expect(await world.attempt(launch, { env: { SHOP_DB: 'shop' } })).toMatchObject({ exitCode: 0 });
    const { worktree } = await world.until('ada', 'idle');

    const pid = await run(`cd /; tmux new -d; node -p '${DETACH}' > ${world.home}/out`);
    const own = identify(Number(pid))!;
    await world.tmux('new', '-d', '-s', 'work');
    await world.nexus('stop', 'ada');
    expect([isAlive(own), await world.tmux('list-sessions', '-F', '#S')]).toEqual([false, '0\nwork']);

    await world.killDaemon();
    const vendors = Object.entries({ ...world.env, SHOP_DB: 'login' }).map(
      ([name, value]) => `export ${name}='${value}'`,
    );
    world.write(join(world.home, '.profile'), vendors.join('\n'));
    const other = { cwd: world.directory('other'), env: { SHOP_DB: 'production' } };
    expect(await run(`echo $SHOP_DB $NEXUS_PORT > ${world.home}/out`, other)).toBe(`login ${worktree!.port}\n`);
    expect(await world.json('rm', 'ada')).toMatchObject({ worktreeKept: null });
  },
);
