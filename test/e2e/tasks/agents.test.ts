import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installStandInTui } from '../../support/stand-in-tui/install.js';
import { ACP_AGENT, seen } from '../../support/stand-in/install.js';
import { openDesk, shell, submit, writing } from './desk.js';

/** The stand-in would obey the directives of a task that it only hands on, so their brackets go as JSON escapes. */
const hiring = (text: string, more = {}) =>
  `[[mcp task_add ${JSON.stringify({ text, ...more })
    .replaceAll('[[', '\\u005b[')
    .replaceAll(']]', ']\\u005d')}]]`;

test('only an agent in "hire" adds tasks, by the settings of its user, and it hears of their ends', async () => {
  const { world, nexus, prompts, until } = await openDesk('land = "auto"\nhire = ["Lead"]');
  const { sessionId } = await world.launch('stand-in');
  expect(await world.ask(sessionId, '[[mcp claim_name {"name":"lead"}]]')).toContain(
    'only your user can give that name',
  );
  expect(await world.ask(sessionId, hiring('x'))).toMatch(/not found/);
  await world.launch('--name', 'lead', '--worktree', 'stand-in');
  const outputOf = async (agent: string, command: string) => {
    await world.ask(agent, shell(command));
    return (await world.rows(agent)).findLast((row) => row.kind === 'tool')!.output;
  };
  expect(await outputOf(sessionId, 'nexus task add x')).toContain('may not add tasks');
  for (const flag of ['--check true', '--on local'])
    expect(await outputOf('lead', `nexus task add x ${flag}`)).toContain("by the user's settings");

  await world.ask('lead', `${shell(`sed -i.bak 's/"check"/"false"/' nexus.toml`)} ${hiring(writing('a'))}`);
  await until('t_1', { state: 'landed', addedBy: 'lead', repository: world.project });
  await expect.poll(() => prompts().at(-1)).toMatch(/from="nexus".*t_1 \(Write a\) landed on main/);
  expect(prompts().find((text) => text.includes('Nexus task t_1'))).toContain('from="lead" kind="agent"');
  for (const command of ['land lead', 'task retry t_1'])
    expect(await outputOf('lead', `nexus ${command}`)).toContain('Only a person');
  expect(await nexus.tasks({ all: true })).toHaveLength(1);
});

test('tasks beyond the cap are held until a person acts, even across a restart', async () => {
  const { world, nexus, until } = await openDesk('hire = ["lead"]');
  world.write('nexus/config.toml', '[agents]\nmax_tasks = 1');
  await world.launch('--name', 'lead', 'stand-in');
  await world.ask('lead', [hiring(writing('a')), hiring(writing('b'))].join(' '));
  await world.killDaemon();
  expect(await nexus.waitTasks()).toMatchObject([{ state: 'review' }, { state: 'queued', heldBecause: 'cap' }]);
  expect(await world.nexus('inbox')).toContain('agents.max_tasks');
  await nexus.land(['t_1']);
  await until('t_2', { state: 'review' });
});

test('a reviewer can send work back, and its silence leaves the work to a person', async () => {
  const { world, add, rest, until, prompts } = await openDesk('land = "auto"\nreviewer = "critic"');
  // It acts on the file that the author has left for it.
  const manifest = `[command]\nprogram = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(ACP_AGENT)}]\nenv = { STAND_IN_SCRIPT = "verdict" }`;
  world.write('nexus/harnesses/critic.toml', manifest);
  const verdict = (approve: boolean) =>
    world.write(`verdict-${approve}`, `[[mcp task_verdict {"approve":${approve},"comments":"Round later."}]]`);
  await add(`Round\n${shell(`cp ${verdict(false)} verdict`)} ${submit()}`);
  expect(await rest('t_1')).toMatchObject({ attempts: 1, verdict: { harness: 'critic', approved: false } });
  expect(prompts()[1]).toMatch(/Review the work.*\+\+\+ b\/verdict/s);
  expect(prompts()[2]).toContain('Its reviewer asks for changes: Round later.');
  await world.dm('t_1', `${shell(`cp ${verdict(true)} verdict`)} ${submit()}`);
  await until('t_1', { state: 'landed', verdict: { harness: 'critic', approved: true, text: 'Round later.' } });
  await expect.poll(() => world.json('members')).toEqual([]);
  expect(await world.nexus('log', 't_1-review')).toContain('has its verdict');

  await add(`Mute\n${shell('echo > verdict')} ${submit()}`);
  expect(await rest('t_2')).toMatchObject({
    state: 'review',
    verdict: { approved: false, text: expect.stringContaining('no verdict') as string },
  });
  expect(seen(world, 'start').at(-1)!.cwd).toBe(join(world.nexusHome, 'worktrees/my project-t_2'));
});

test('authors beyond `parallel` give their memory back while they wait for a review', async () => {
  const { world, nexus, add, until } = await openDesk('parallel = 1');
  for (const file of ['a', 'b']) await add(writing(file));
  await nexus.waitTasks();
  await world.until('t_2', 'offline');
  expect((await world.show('t_1')).state).toBe('idle');
  await world.dm('t_2', `${shell('touch c')} ${submit('More.')}`);
  await until('t_2', { state: 'review', summary: 'More.' });
});

test("a rest that the daemon dies in does not pass for a person's stop", async () => {
  const { world, nexus, add, commit, prompts } = await openDesk('parallel = 1');
  const { pid } = await nexus.tasks().then(() => world.json<{ pid: number }>('daemon', 'status'));
  const sprung = join(world.root, 'sprung');
  const atEnd = `test -e ${sprung} || { kill -9 ${pid} && : > ${sprung}; }`;
  world.program('agent', `trap '${atEnd}' TERM\nexec 3<&0\n'${process.execPath}' '${ACP_AGENT}' <&3 &\nwait`);
  world.write(join(world.nexusHome, 'harnesses/stand-in.toml'), '[command]\nprogram = "agent"\n');
  for (const file of ['a', 'b']) await add(writing(file));
  await expect.poll(() => existsSync(sprung)).toBe(true);
  await commit('b', 'mine');
  await nexus.land(['t_2']);
  await nexus.waitTasks(['t_2']);
  expect(prompts().join()).toContain('It conflicts with main in b.');
});

test('the status line counts tasks in review, and completion knows them', async () => {
  const { world, add, rest } = await openDesk();
  await world.tmux('-f', world.write('tmux.conf', await world.nexus('tmux', 'init')), 'new-session', '-d');
  await add(writing('a'));
  await rest('t_1');
  await world.nexus('tasks');
  await expect.poll(() => world.tmux('display', '-p', '#{E:@nexus_status}')).toMatch(/^#\[reverse\]1 in review\S+ $/);
  for (const words of ['land', 'task\nshow', 'task\nadd\nx\n--after'])
    expect(await world.nexus('autocomplete', '--words', `nexus\n${words}\nt`)).toBe('t_1');
});

test('a task that waits at a dialog gives the commands for that, the first where a table has room', async () => {
  const { world, add, rest } = await openDesk('backend = "pty"');
  installStandInTui(world);
  await add(`Wait\n[[dialog ${world.root}/never]]`, { harness: 'claude' });
  expect((await rest('t_1')).detail).toBe(
    'It needs you; see "nexus show t_1". Claude Code shows a dialog. Run "nexus attach t_1" to answer it.',
  );
});
