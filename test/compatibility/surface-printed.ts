// The parts of the surface that show in what real commands print, and how they exit.
import { join } from 'node:path';
import { BASH, installAsTyped, startByHand } from '../backends/tmux/adoption/by-hand.js';
import { createMachine } from '../support/machines.js';
import { agent, binary, index } from '../support/registry.js';
import { makeRepository } from '../support/repository.js';
import { fakeManager } from '../support/service.js';
import { follow } from '../support/stream.js';
import { serveWeb } from '../support/web.js';
import type { World } from '../support/world.js';
import type { Lists } from './surface-declared.js';

/** These hold a terminal or a protocol, and print no JSON of their own. */
export const WITHOUT_JSON = ['attach', 'top', 'mcp', 'daemon run'];

/** The paths of a value's fields. A row's are listed under its kind, and an event's under its type. */
function fieldsOf(value: unknown, path = ''): string[] {
  if (Array.isArray(value)) return [`${path}[]`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  if (typeof value !== 'object' || value === null) return path ? [] : [typeof value];
  const { kind, type } = value as { kind?: string; type?: string };
  const prefix = path || (type ?? kind ?? '');
  return Object.entries(value).flatMap(([key, child]) => [`${prefix}.${key}`, ...fieldsOf(child, `${prefix}.${key}`)]);
}

/** Runs each command with `--json`, on stand-in agents, and lists the fields that it printed. */
export async function jsonFields(world: World): Promise<Lists> {
  const fields: Lists = {};
  const run = async <T>(command: string, args: string[] = [], env?: Record<string, string>) => {
    const { stdout, stderr } = await world.attempt([...command.split(' '), '--json', ...args], { env });
    if (!stdout || stdout.startsWith('{"error"')) throw new Error(`nexus ${command}: ${stdout}${stderr}`);
    const values = stdout.split('\n').map((line) => JSON.parse(line) as T);
    (fields[command] ??= []).push(...values.flatMap((value) => fieldsOf(value)));
    return values[0]!;
  };
  const each = async (commands: string[], args?: string[]) => {
    for (const command of commands) await run(command, args);
  };
  const deadLetter = async () => (await world.untilMessage((await world.dm('ada', '[[fail]]')).id, 'failed')).id;

  await run('daemon start');
  const events = follow<{ type: string }>(world, ['events']);
  await events.until(({ type }) => type === 'roster');
  await run('launch', ['--name', 'ada', 'stand-in']);
  await run('dm', ['ada', '[[think hm]] [[shell echo hi]] [[mcp dm {"to":"human","message":"hi"}]]', '--wait']);
  await run('search', ['echo hi']);
  for (const answer of ['approve', 'deny']) {
    await world.dm('ada', '[[ask git push]]');
    await run('wait', ['ada', '--until', 'waiting']);
    await run(answer, ['ada']);
    await world.until('ada', 'idle');
  }

  await world.dm('ada', '[[question]]');
  await run('wait', ['ada', '--until', 'waiting']);
  await run('answer', ['ada', '1', '1']);
  await run('wait', ['ada', '--strict']);
  await run('run', ['-m', 'hello', 'stand-in']);
  await run('alerts test');

  const failed = await deadLetter();
  await run('message show', [failed]);
  await run('admin dlq list');
  await run('admin dlq purge', [failed]);
  const again = await deadLetter();
  await run('pause', ['ada']);
  await run('admin dlq requeue', [again]);
  await run('message cancel', [again]);
  await each(['resume', 'retry', 'show', 'interrupt', 'log', 'restart', 'stop'], ['ada']);
  await run('rename', ['ada', 'bea']);

  const { token } = await run<{ token: string }>('register', ['--name', 'ci']);
  await run('broadcast', ['hello']);
  await run('listen', ['--once'], { NEXUS_TOKEN: token });
  await run('reply', ['thanks'], { NEXUS_TOKEN: token });
  await run('whoami', [], { NEXUS_TOKEN: token });
  await run('resume', ['bea'], { NEXUS_TOKEN: token });
  await run('log', ['bea']);

  await run('set', ['bea', '--env', 'STAND_IN_FORKS=1']);
  await run('fork', ['bea', '--name', 'fay']);
  await run('log', ['fay']);
  await run('restart', ['fay', '--fresh']);
  await run('log', ['fay']);

  installAsTyped(world);
  await run('launch', ['--name', 'cleo', '--tmux', 'claude']);
  const { pane } = await startByHand(world, BASH, 'claude');
  await run('adopt');
  await run('adopt', [pane, '--name', 'gil']);
  await run('handoff', ['gil', 'stand-in']);
  for (const name of ['fay', 'gil']) await world.nexus('rm', name);
  world.write(join(world.project, 'nexus.toml'), '[agents.dora]\nharness = "stand-in"\n');
  await each(['up', 'down', 'members', 'inbox', 'messages', 'usage', 'harness list', 'tmux init', 'doctor', 'demo']);
  await run('harness check', ['stand-in']);
  await addingFlow(world, run);
  await run('harness setup', ['opencode']);
  await run('autocomplete', ['bash']);
  await makeRepository(world);
  const { cwd } = await run<{ cwd: string }>('launch', ['--name', 'eve', '--worktree', 'stand-in']);
  world.write(join(cwd, 'draft'), '');
  await run('rm', ['eve']);
  await run('worktrees');
  await run('worktrees prune', ['--force']);
  await run('init');
  await tasksFlow(world, run);
  await webFlow(world, run);
  await run('rm', ['bea']);
  await events.until(({ type }) => type === 'worktree_removed');
  await events.until(({ type }) => type === 'agent_removed');
  events.command.kill();
  // Which states an event catches depends on timing, so only its own fields count.
  fields.events = events.items().flatMap((event) => Object.keys(event).map((key) => `${event.type}.${key}`));
  await run('resume', ['cleo', '--budget', '1M']);
  await run('usage', ['--by', 'day']);
  await run('machine add', createMachine(world).addArgs);
  await run('machines');
  await each(['machine connect', 'machine rm'], ['box']);
  await world.reboot();
  await run('restore');
  fakeManager(world, process.platform === 'darwin' ? 'launchctl' : 'systemctl');
  await run('daemon install', ['--web']);
  await each(['daemon status', 'daemon uninstall']);
  await each(['daemon logs', 'daemon status', 'daemon restart', 'daemon stop']);
  return fields;
}

/** Two agents of a registry, whose programs are missing. */
async function addingFlow(world: World, run: (command: string, args?: string[]) => Promise<unknown>) {
  const archive = binary({ archive: 'https://example.invalid/acme.tgz' });
  const agents = [agent('packed', archive), agent('acme', { npx: { package: 'acme' } })];
  const registry = ['--registry', world.write('registry.json', index(...agents))];
  for (const id of ['packed', 'acme']) await run('harness add', [id, ...registry]);
  await run('harness list', ['--available', ...registry]);
}

/** A browser is paired, reads its mail and is revoked. */
async function webFlow(world: World, run: <T>(command: string, args?: string[]) => Promise<T>) {
  const server = await serveWeb(world);
  await run('web');
  await server.pair();
  const client = await world.client();
  await client.markRead((await client.unread()).map(({ id }) => id));
  const [device] = await run<{ id: string }[]>('web devices');
  await run('web devices', ['--revoke', device!.id]);
  await server.stop();
}

/** One task goes to review and lands, and another is blocked, retried and cancelled. */
async function tasksFlow(
  world: World,
  run: <T>(command: string, args?: string[], env?: Record<string, string>) => Promise<T>,
) {
  const add = (text: string) => run('task add', ['--harness', 'stand-in', '--check', 'true', text]);
  world.write(join(world.project, 'nexus.toml'), '');
  await add('One [[shell touch one]] [[ask May I]]');
  await run('task wait');
  const { token } = world.descriptor(await world.show('t_1'));
  await run('task submit', ['Done.'], { NEXUS_TOKEN: token! });
  await world.nexus('approve', 't_1');
  await add('Two [[mcp task_blocked {"reason":"No."}]]');
  await run('task wait');
  await run('tasks');
  for (const command of ['task show', 'diff', 'land']) await run(command, ['t_1']);
  for (const command of ['task retry', 'task wait', 'task cancel']) await run(command, ['t_2']);
}

/** How each kind of failure exits, and the code that it prints. */
export async function exitCodes(world: World): Promise<Lists> {
  await world.launch('--name', 'ada', '--accept-from', 'nobody', 'stand-in');
  const failures = {
    'an unknown flag': ['members', '--nope'],
    'an empty message': ['dm', 'ada', ''],
    'an unknown agent': ['show', 'nobody'],
    'an unknown message': ['message', 'show', 'm_nothing'],
    'an unknown harness': ['launch', 'nothing'],
    'an unknown task': ['task', 'show', 't_1'],
    'an unknown device': ['web', 'devices', '--revoke', 'd_nothing'],
    'a taken name': ['launch', '--name', 'ada', 'stand-in'],
    'a refused sender': ['dm', 'ada', 'hello'],
    'a run that needs a person': ['run', '-m', '[[ask git push]]', 'stand-in'],
    'a timeout': ['wait', 'ada', '--until', 'waiting', '--timeout', '1s'],
  };
  const codes: Lists = {};
  for (const [what, args] of Object.entries(failures)) {
    const { exitCode, code } = await world.failure(args);
    codes[what] = [`exit ${exitCode}`, `error.code ${code}`];
  }
  return codes;
}
