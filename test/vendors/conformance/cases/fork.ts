import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../../../src/protocol/agent.js';
import type { Row } from '../../../../src/protocol/row.js';
import type { AgentUsage } from '../../../../src/protocol/usage-report.js';
import { TOKENS } from '../../models/scripted-model.js';
import type { Stage } from '../stage.js';
import type { Stages } from '../stages.js';

export function forkCases(stages: Stages) {
  const { rig, lacks } = stages.pair;

  if (lacks.fork) {
    test('fork: it is refused with the reason, and makes nothing', async () => {
      const { world } = await stages.shared();

      const { code, message } = await world.failure(['fork', 'ada', '--name', 'bea']);

      expect(code).toBe('not_possible');
      expect(message).toContain(lacks.fork);
      expect(await world.failure(['show', 'bea'])).toMatchObject({ code: 'no_such_agent' });
    });
    return;
  }

  test('fork: a branch in a worktree has the past, its own name, tools and files, and leaves its parent as it was', async () => {
    const stage = await stages.shared();
    const { world, model } = stage;
    const earlier = await stage.chat();
    const parent = await world.show('ada');
    const git = (...args: string[]) => world.run('git', ['-c', 'user.name=T', '-c', 'user.email=t@t', ...args]);
    await git('init');
    await git('commit', '--allow-empty', '-m', 'Start');
    world.write(stage.path('draft.txt'), 'uncommitted');

    const tie = lacks.fork_elsewhere;
    if (tie) expect((await world.failure(['fork', 'ada', '--name', 'bea', '--worktree'])).message).toContain(tie);
    const fork = await world.json<Agent>('fork', 'ada', '--name', 'bea', ...(tie ? [] : ['--worktree']));
    // Some vendors write a branch down only at its first turn.
    await world.killHarness('bea');
    const script = world.write('where.sh', 'echo "pwd=$(pwd -P)."\n');
    const calls = [rig.tools.shell(`sh ${script}`), rig.tools.nexus('whoami', {})];
    const own = await world.dm('bea', stage.cue(...calls.map((call) => ({ call })), { say: 'Only bea.' }), '--wait');

    expect(own).toMatchObject({ state: 'done', answer: 'Only bea.', contextLost: false });
    expect(stage.remembers(earlier)).toBe(true);
    expect(model.requests.at(-1)!.model).toBe(model.requests.at(-4)!.model);
    expect(model.timesSeen('You are the agent "bea"')).toBeGreaterThan(0);
    expect(model.timesSeen(`pwd=${fork.cwd}.`), 'its tools run in its worktree').toBe(1);
    expect(model.requests.at(-1)!.messages.findLast(({ role }) => role === 'tool')!.text).toContain('bea');
    expect(readFileSync(join(fork.cwd, 'work/draft.txt'), 'utf8')).toBe('uncommitted');
    expect([null, parent.resumeId]).not.toContain((await world.show('bea')).resumeId);
    await expectEarlier(stage, 'bea', earlier.answer!);

    await stage.chat();
    expect(stage.remembers(earlier)).toBe(true);
    expect(model.timesSeen(own.body) + model.timesSeen('You are the agent "bea"')).toBe(0);
    expect(await world.show('ada')).toMatchObject({ resumeId: parent.resumeId, pid: parent.pid });
    await world.nexus('rm', 'bea', '--force');
    rmSync(join(world.project, '.git'), { recursive: true });
  });
}

export function argvCases(stages: Stages) {
  const { rig, lacks } = stages.pair;

  test('argv: a native resume argument brings a conversation, with its earlier turns, under a new identity', async () => {
    const stage = await stages.shared();
    const { world } = stage;
    const steps = [{ call: rig.tools.shell('echo bygone') }, { say: 'That was long ago.' }];
    const earlier = await world.dm('ada', stage.cue(...steps), '--wait');
    const { sessionId, resumeId } = await world.show('ada');
    await world.nexus('rm', 'ada');

    const successor = await stage.launch({ argv: rig.resumeArgv(resumeId!) });
    await stage.chat();

    expect(successor.sessionId).not.toBe(sessionId);
    expect(stage.remembers(earlier)).toBe(true);
    expect(await world.show('ada')).toMatchObject({ resumeId });
    expect(await expectEarlier(stage, 'ada', earlier.answer!)).toMatchObject([
      { kind: 'input', text: expect.stringContaining(earlier.body) as string },
      {
        kind: 'tool',
        tool: 'shell',
        status: 'completed',
        output: lacks.earlier_output ? '' : (expect.stringContaining('bygone') as string),
      },
      { kind: 'text' },
      { kind: 'turn_end' },
    ]);
  });
}

/** The turn with this answer is in the log once and can be found, and the agent's use is that of its one own turn. */
async function expectEarlier({ world, pair }: Stage, agent: string, answer: string): Promise<Row[]> {
  await world.until(agent, 'idle');
  const rows = (await world.rows(agent)).filter(({ kind }) => kind !== 'notice');
  const said = rows.filter((row) => row.kind === 'text' && row.text === answer);
  expect(said).toHaveLength(1);
  const commands = rows.filter(({ kind, seq }) => kind === 'command' && seq > said[0]!.seq);
  expect(commands, 'nobody has typed a command since').toEqual([]);
  const turn = rows.filter((row) => row.turn === said[0]!.turn);
  expect(turn.at(-1)).toMatchObject({ kind: 'turn_end', earlier: true });
  expect(await world.nexus('search', answer, '--agent', agent)).toContain(answer);

  const own = rows.filter((row) => row.kind === 'turn_end').filter((end) => !end.earlier);
  const { sessionId } = await world.show(agent);
  const used = (await world.json<AgentUsage[]>('usage')).find((each) => each.sessionId === sessionId);
  expect(own).toHaveLength(1);
  if (pair.lacks.usage) return turn;
  expect(used).toMatchObject({ turns: 1, outputTokens: own[0]!.usage!.outputTokens });
  expect(used!.outputTokens, 'its first turn is not charged with the earlier ones').toBeLessThanOrEqual(
    3 * TOKENS.output,
  );
  return turn;
}
