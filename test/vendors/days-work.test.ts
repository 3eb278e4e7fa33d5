import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import { makeRepository } from '../support/repository.js';
import { STAND_IN_MANIFEST } from '../support/stand-in/install.js';
import { createWorld } from '../support/world.js';
import { claudeRig } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { opencodeRig } from './rigs/opencode.js';
import { installVendor } from './rigs/rig.js';

test(
  "a day's work: a manifest, three vendors in worktrees, a crash, and yesterday's answer",
  { timeout: 600_000 },
  async () => {
    const world = createWorld();
    const git = await makeRepository(world);
    const [claude, codex, opencode] = [
      await installVendor(world, claudeRig),
      await installVendor(world, codexRig),
      await installVendor(world, opencodeRig),
    ];

    await world.nexus('daemon', 'start');
    const manifest = world.write('nexus/harnesses/scribe.toml', STAND_IN_MANIFEST);
    expect(await world.nexus('harness', 'check', 'scribe')).toContain('is valid');
    await world.nexus('harness', 'list');
    world.write(manifest, STAND_IN_MANIFEST.replace('program', 'programme'));
    expect(await world.nexus('harness', 'list')).toMatch(
      /the last good version is in use.*scribe\.toml:2: .*Did you mean "program"/s,
    );
    world.write(manifest, STAND_IN_MANIFEST);
    expect(await world.nexus('harness', 'list')).not.toContain('invalid');

    const entry = (name: string, rig: typeof claudeRig, mode: Agent['mode']) =>
      `[agents.${name}]\nharness = "${rig.harness}"\nargs = ${JSON.stringify(rig.argv(mode))}\nworktree = true\n${mode === 'headed' ? 'tui' : 'headless'} = true\n`;
    const team = [
      entry('ada', claudeRig, 'headed'),
      entry('bea', codexRig, 'headed'),
      entry('cy', opencodeRig, 'headless'),
    ];
    world.write(join(world.project, 'nexus.toml'), `project = "shop"\n[worktree]\ncopy = [".env"]\n${team.join('')}`);
    await world.nexus('up');
    for (const name of ['ada', 'bea', 'cy']) await world.nexus('wait', name);
    const before = await world.json<Agent[]>('members');
    expect((await git(world.project, 'worktree', 'list')).split('\n')).toHaveLength(4);
    expect(before.map(({ cwd }) => world.files(cwd)['.env'])).toEqual(['PORT=1', 'PORT=1', 'PORT=1']);

    const passOn = (request: { messages: { role: string; text: string }[] }) => ({
      say: /the cause is [a-z ]+/.exec(request.messages.findLast(({ role }) => role === 'tool')!.text)![0],
    });
    claude.when(
      'why is it slow',
      { call: claudeRig.tools.dm('headed', { to: 'bea', message: 'profile it', wait: true }) },
      passOn,
    );
    codex.when(
      'profile it',
      { call: codexRig.tools.dm('headed', { to: 'cy', message: 'read the query', wait: true }) },
      passOn,
    );
    opencode.when('read the query', { say: 'the cause is a missing index' });
    await world.killHarness('bea');
    expect(await world.ask('ada', 'why is it slow?')).toBe('the cause is a missing index');
    expect((await world.rows('ada')).find((row) => row.kind === 'tool')).toMatchObject({
      tool: 'mcp',
      input: { to: 'bea', message: 'profile it' },
      output: expect.stringContaining('a missing index') as string,
    });
    expect((await world.rows('bea')).find((row) => row.kind === 'input')).toMatchObject({
      from: 'ada',
      text: 'profile it',
    });

    await world.killDaemon();
    await world.tmux('kill-server');
    for (const name of ['ada', 'bea']) await world.until(name, 'offline');
    expect(await world.json('up')).toMatchObject([{ action: 'revived' }, { action: 'revived' }, { action: 'running' }]);
    for (const name of ['ada', 'bea']) await world.ask(name, 'good morning');
    expect([claude.timesSeen('why is it slow'), codex.timesSeen('profile it')]).toEqual([1, 1]);
    expect(await world.json('members')).toMatchObject(before.map(({ sessionId, cwd }) => ({ sessionId, cwd })));

    await world.nexus('down');
    const speakers = (await world.nexus('search', 'Missing Index', '--since', '1d')).match(/^\w+(?=.* text: )/gm);
    expect(speakers?.sort()).toEqual(['ada', 'bea', 'cy']);
    expect(await world.agentProcesses()).toEqual([]);
  },
);
