import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import type { NexusEvent } from '../../../src/protocol/events.js';
import type { Machine } from '../../../src/protocol/machine.js';
import type { Row } from '../../../src/protocol/row.js';
import { hearAlerts } from '../../support/alerts.js';
import { simulatedDisk } from '../../support/disks.js';
import { installCopy } from '../../support/install-copy.js';
import { createMachine, linkedMachine, writeProfile } from '../../support/machines.js';
import { commitFile, makeRepository } from '../../support/repository.js';
import { ACP_AGENT, seen, worldWith } from '../../support/stand-in/install.js';
import { follow } from '../../support/stream.js';
import { bodies, deadLetters, launchOn, machineOf, pair, partition, tool, untilLink } from './pair.js';

describe('the machine that dials', () => {
  test('controls a far agent, answers its requests, and reads its record and its use', async () => {
    const { here, far } = await pair('--project', 'shop');
    const alerts = hearAlerts(here);
    const answer = here.ask('bea@box', '[[ask Run the needle]]');
    await expect
      .poll(alerts)
      .toMatchObject([
        { kind: 'waiting', agent: 'bea@box', text: expect.stringMatching(/^bea@box needs you/) as string },
      ]);
    await here.nexus('approve', 'bea@box');
    expect(await answer).toBe('allowed');

    const { sessionId } = await here.show('bea@box');
    expect(await here.json('members', '--project', 'shop')).toMatchObject([{ sessionId, machine: 'box' }]);
    expect(await here.rows(sessionId)).toEqual(await far.rows('bea'));
    expect(await here.nexus('search', 'needle')).toContain('bea@box');
    expect(await here.json('usage')).toMatchObject([{ machine: null }, { name: 'bea', machine: 'box', turns: 1 }]);
    expect(await here.json('usage', '--by', 'day')).toMatchObject([{ turns: 1 }]);

    await here.ask('ada', 'second');
    await far.ask('bea', 'third');
    await here.ask('ada', 'fourth');
    expect(await here.json('messages')).toMatchObject(
      ['[[ask Run the needle]]', 'second', 'third', 'fourth'].map((body) => ({ body })),
    );

    await here.nexus('rename', 'bea@box', 'bee');
    expect(await here.failure(['dm', 'bea@box', '-m', 'x'])).toMatchObject({
      exitCode: 3,
      message: expect.stringMatching(/"bee@box"/) as string,
    });
    await here.ask('ada', '[[shell nexus stop bee@box]]');
    expect(await here.show('bee@box')).toMatchObject({ state: 'offline' });
    expect(await far.rows('bee')).toContainEqual(expect.objectContaining({ text: 'Stopped by ada@laptop.' }));
    here.write(join(here.nexusHome, 'config.toml'), '[agents]\nforbid = ["resume"]\n');
    await here.ask('ada', '[[shell nexus resume bee@box]]');
    expect(await far.show('bee')).toMatchObject({ state: 'offline' });
    await here.nexus('rm', 'bee@box');
    expect(await here.json('members')).toMatchObject([{ name: 'ada' }]);
  });

  test('sends no variable but --env, and a far agent has the login environment of the moment', async () => {
    const here = await worldWith();
    here.env.LAPTOP_SECRET = 'mine';
    const box = await linkedMachine(here, 'box', { style: 'ssh' });
    box.far.env.BOX_KEY = 'theirs';
    writeProfile(box.far);
    await launchOn(here, box, 'bea', '--env', 'GIVEN=$(x) y');
    await here.ask('bea@box', '[[shell echo "<$LAPTOP_SECRET|$BOX_KEY|$GIVEN|$SSH_CONNECTION>"]]');
    expect(await here.rows('bea@box')).toContainEqual(
      expect.objectContaining({ output: expect.stringContaining('<|theirs|$(x) y|>') as string }),
    );
  });

  test('says what an outage leaves out, and what follows or waits goes on after it', async () => {
    const { here, box, far } = await pair();
    const alerts = hearAlerts(here);
    const [events, log] = [follow<NexusEvent>(here, ['events']), follow<Row>(here, ['log', 'bea@box', '--follow'])];
    await events.until(({ type }) => type === 'roster');
    await here.ask('bea@box', 'before');
    await log.until(({ kind }) => kind === 'turn_end');
    await partition(here, box);
    await events.until((event) => event.type === 'agent' && !event.agent.reachable && event.agent.state === 'idle');
    await events.until((event) => event.type === 'machine' && event.machine.state === 'down');

    const [stop, usage, wait] = await Promise.all([
      here.failure(['stop', 'bea@box']),
      here.attempt(['usage']),
      here.failure(['wait', 'bea@box', '--timeout', '1ms']),
    ]);
    expect(stop).toMatchObject({
      code: 'unreachable',
      message: expect.stringMatching(/^box cannot be reached/) as string,
    });
    expect(usage).toMatchObject({
      exitCode: 0,
      stderr: expect.stringMatching(/^Warning: This leaves out box/) as string,
    });
    expect(wait).toMatchObject({ code: 'timeout' });
    const waiting = here.until('bea@box', 'waiting');
    await far.dm('bea', '[[ask Meanwhile]]');
    await far.until('bea', 'waiting');

    box.wire.repair();
    expect(await waiting).toMatchObject({ reachable: true });
    await expect.poll(alerts).toMatchObject([{ kind: 'waiting', agent: 'bea@box' }]);
    await log.until((row) => row.kind === 'input' && row.turn === 2);
    expect(log.items().filter(({ kind }) => kind === 'input')).toHaveLength(2);
    expect(seen(far, 'start')).toHaveLength(1);
  });

  test('finishes a launch whose link is cut halfway, and makes one agent of it', async () => {
    const here = await worldWith();
    const box = await linkedMachine(here);
    const [began, go] = [join(box.far.root, 'began'), join(box.far.root, 'go')];
    const manifest = `[command]\nprogram = "sh"\nargs = ["-c", 'touch ${began}; until [ -e ${go} ]; do sleep 0.05; done; exec node "$0"', ${JSON.stringify(ACP_AGENT)}]\n`;
    box.far.write(join(box.far.nexusHome, 'harnesses/stand-in.toml'), manifest);
    const launched = launchOn(here, box, 'bea');
    await expect.poll(() => existsSync(began)).toBe(true);
    await partition(here, box);
    box.far.write(go, '');
    box.wire.repair();
    expect(await launched).toMatchObject({ name: 'bea', machine: 'box', state: 'idle' });
    expect(seen(box.far, 'start')).toHaveLength(1);
  });

  test("shows and lands a far agent's work in the repository over there", async () => {
    const here = await worldWith();
    const box = await linkedMachine(here);
    const { far } = box;
    await commitFile(far, await makeRepository(far), far.project, 'nexus.toml', '[work]\ncheck = "test -f made"\n');
    await launchOn(here, box, 'bea', '--worktree');
    await here.ask('bea@box', "[[shell printf 'a\\033b\\n' > made]]");
    expect(await here.nexus('diff', 'bea@box')).toContain('+a\\u001bb');
    expect(await here.nexus('diff', 'bea@box', '--stat')).toBe('made | +1 -0');
    expect((await here.failure(['diff', 'bea'])).message).toContain('Did you mean "bea@box"?');
    expect(await here.failure(['land', 'bea@box', 't_1'])).toMatchObject({ code: 'bad_usage' });
    expect(await here.json('land', 'bea@box')).toMatchObject([{ id: 'box:t_1', state: 'landed', agent: 'bea@box' }]);
    expect(existsSync(join(far.project, 'made'))).toBe(true);
    expect((await here.failure(['task', 'show', 'box:t_1'])).message).toContain('on box, where it is t_1');
  });

  test('does not let an agent escape its budget by launching far away', async () => {
    const here = await worldWith();
    await linkedMachine(here);
    await here.launch('--name', 'ada', '--budget', '1M', 'stand-in');
    await here.ask('ada', '[[shell nexus launch --on box --cwd / stand-in 2>&1]]');
    expect(JSON.stringify(await here.rows('ada'))).toContain('would not hold on box');
    expect(await here.json('members')).toHaveLength(1);
  });

  test('is not dialled from a copy of its home', async () => {
    const { here } = await pair();
    const env = { NEXUS_HOME: join(here.root, 'copy') };
    cpSync(join(here.nexusHome, 'machines'), join(env.NEXUS_HOME, 'machines'), { recursive: true });
    const { stdout } = await here.attempt(['machines', '--json'], { env });
    expect(JSON.parse(stdout)).toMatchObject([{ state: 'stopped', problem: { code: 'copied_home' } }]);
    expect(await here.ask('bea@box', 'mine')).toBe('echo: mine');
  });
});

describe('the far side', () => {
  test('sees names and states, and can do nothing but send mail', async () => {
    const { here, far } = await pair();
    await here.ask('ada', '[[say a secret]]');
    const members = await far.json<Agent[]>('members');
    expect(members.at(-1)).toMatchObject({ name: 'ada', machine: 'laptop', cwd: '', pid: null, lastTurn: null });
    const tries = [['log'], ['approve'], ['stop'], ['rm']].map((command) => [...command, 'ada@laptop']);
    for (const command of [...tries, ['launch', '--on', 'laptop', 'stand-in'], ['machine', 'connect', 'laptop']])
      expect(await far.failure(command)).toMatchObject({ code: 'forbidden' });
    expect(await far.ask('bea', tool('read_log', { agent: 'ada@laptop' }))).toContain('may only send mail');
    expect(JSON.stringify(far.files(far.nexusHome))).not.toContain('a secret');

    await here.nexus('machine', 'rm', 'box');
    await expect.poll(() => far.json('machines')).toEqual([]);
  });

  test('with a clock that is hours off is named for it, and its times are put right', async () => {
    const here = await worldWith();
    const box = createMachine(here);
    const install = installCopy(box.far);
    box.far.program('nexus', `exec node '${box.far.nexusBin}' "$@"`);
    install.preload(`const Real = Date, ahead = 5 * 3600e3;
      globalThis.Date = class extends Real {
        constructor(...given) { given.length ? super(...given) : super(Real.now() + ahead); }
        static now() { return Real.now() + ahead; }
      };`);
    expect(await box.add()).toMatchObject({
      state: 'up',
      problem: { code: 'clock', message: expect.stringMatching(/5h ahead of/) as string },
    });
    const bea = await launchOn(here, box, 'bea');
    const { deliveredAt } = await here.dm('bea@box', 'needle', '--wait');
    const times = [bea.since, deliveredAt!, ...(await here.rows('bea@box')).map(({ at }) => at)];
    for (const time of times) expect(Math.abs(Date.parse(time) - Date.now())).toBeLessThan(600_000);
    expect(await here.nexus('search', 'needle', '--since', '1h')).toContain('bea@box');
    expect(await here.dm('bea@box', 'later', '--in', '1h')).toMatchObject({ heldBecause: 'scheduled' });
    expect(await box.far.show('bea')).toMatchObject({ scheduled: 1 });
  });

  test('with a full disk holds mail here with that cause, and takes it in order once there is room', async () => {
    const here = await worldWith();
    const box = createMachine(here);
    const disk = simulatedDisk(box.far, 'ENOSPC');
    box.far.program('nexus', `exec node '${box.far.nexusBin}' "$@"`);
    await box.add();
    await launchOn(here, box, 'bea');
    disk.spoil();
    await here.dm('bea@box', 'one');
    await expect
      .poll(() => machineOf(here))
      .toMatchObject({ heldMail: 1, problem: { message: expect.stringMatching(/disk is full/) as string } });
    disk.mend();
    await here.ask('bea@box', 'two', '--timing', 'yield_turn');
    expect(bodies(box.far)).toEqual(['one', 'two']);
    expect(await here.json<Machine[]>('machines')).toMatchObject([{ problem: null }]);
    expect(await deadLetters(here)).toEqual([]);
  });

  test('that falls silent is noticed at both ends', async () => {
    const { here, box, far } = await pair();
    box.wire.silence();
    await Promise.all([untilLink(here, 'down'), untilLink(far, 'down', 'laptop')]);
    expect(await machineOf(here)).toMatchObject({ problem: { code: 'silent' } });
    box.wire.repair({ stranding: true });
    expect(await here.ask('bea@box', 'back')).toBe('echo: back');
  });
});
