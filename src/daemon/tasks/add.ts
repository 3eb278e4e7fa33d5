// Takes a new task in, or refuses it and stores nothing.
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Principal } from '../../protocol/principal.js';
import { storedTask, type StoredTask } from '../../protocol/stored-task.js';
import { TEAM_FILE_NAME } from '../../protocol/team.js';
import type { Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';
import { firstLine } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { originOf } from '../environment/shell.js';
import { checkIdentity } from '../landing/commit.js';
import { partyOf } from '../mail/intake.js';
import { Git } from '../worktrees/git.js';
import { variablesForPage } from './checkouts.js';
import { checkedHarness } from './harness.js';
import { mayHire } from './hiring.js';

export async function addTask(
  daemon: Daemon,
  { by, env: callerEnv, cwd }: { by: Principal; env: Environment; cwd?: string },
  request: Request<'addTask'>,
): Promise<StoredTask> {
  const { board, origins, hiring } = daemon.tasks;
  const { mark, key, text, noCode, on, check, budget } = request;
  const addedBefore = (): StoredTask | undefined => board.addedBefore(by.id, mark, key);
  const earlier = addedBefore();
  if (earlier) return earlier;
  checkText(request);
  const hirer = by.kind === 'person' ? undefined : daemon.roster.find(by.id);
  if (hirer) checkHirer(by, mayHire(origins, hirer.data), request);
  // An agent chooses neither the place nor the variables.
  const own = by.via ? await variablesForPage(daemon, { env: callerEnv, cwd }, request.cwd) : callerEnv;
  const env = hirer ? (hirer.shellEnv ?? hirer.data.shellEnv) : own;
  const place = await origins.locate(hirer ? originOf(hirer.data) : request.cwd, env);
  const team = origins.teamAt(place);
  const harness = await checkedHarness(daemon, request, team, place, env);
  const git = new Git(place.repository, env);
  const [into] = await Promise.all([targetOf(git, team?.work?.into), noCode || checkIdentity(git)]);

  const twin = addedBefore();
  if (twin) return twin;
  if (board.queued.size >= LIMITS.openTasks)
    throw new NexusError('over_limit', `${LIMITS.openTasks} tasks are queued already. Let some land, or cancel some.`);
  const after = [...new Set(request.after.flatMap((ids) => ids.split(',')).map((id) => dependency(daemon, id)))];
  origins.note(place, team, { env, isPersons: !hirer && !by.via }, () => board.hasOpenIn(place.directory));
  const overCap = hirer !== undefined && !hiring.admit(by.label);
  return enter(daemon, by, {
    mark,
    key,
    text,
    noCode,
    ownCheck: check,
    on,
    budget,
    harness,
    origin: place.directory,
    into,
    after,
    overCap,
  });
}

export function enter(
  { tasks: { board } }: Daemon,
  by: Principal,
  fields: Partial<StoredTask> & Pick<StoredTask, 'mark' | 'text' | 'harness' | 'origin' | 'into'>,
): StoredTask {
  const now = new Date().toISOString();
  const title = firstLine(fields.text);
  const task = storedTask.parse({
    id: board.file.nextId,
    title,
    addedBy: partyOf(by),
    addedAt: now,
    since: now,
    state: 'queued',
    ...fields,
  });
  board.add(task);
  return task;
}

/** The branch of `into`, or else the one that is checked out. */
export async function targetOf(git: Git, wanted: string | undefined): Promise<string> {
  if (wanted !== undefined) {
    const branch = wanted.replace(/^refs\/heads\//, '');
    if ((await git.ask('show-ref', '--verify', '--quiet', `refs/heads/${branch}`)) !== undefined) return branch;
    throw new NexusError(
      'not_possible',
      `"into" names ${JSON.stringify(wanted)}, which is no branch of ${git.cwd}. Make it, or fix ${TEAM_FILE_NAME}.`,
    );
  }
  const ref = await git.ask('rev-parse', '--verify', '--quiet', '--symbolic-full-name', 'HEAD');
  if (!ref)
    throw new NexusError('not_possible', `A task starts from a commit, and ${git.cwd} has none. Make one first.`);
  if (ref !== 'HEAD') return ref.replace(/^refs\/heads\//, '');
  throw new NexusError(
    'not_possible',
    `${git.cwd} is on no branch, so there is none to land on. Check one out, or set "into" under [work] in ${TEAM_FILE_NAME}.`,
  );
}

function checkText({ text, check, on }: Request<'addTask'>): void {
  const refuse = (why: string): never => {
    throw new NexusError('bad_usage', why);
  };
  if (Buffer.byteLength(text) > LIMITS.taskTextBytes)
    refuse(
      `The task is over the limit of ${LIMITS.taskTextBytes / 1024} KiB. Put the details in a file, and name its path.`,
    );
  if (printable(text).trim() === '') refuse('The task is empty. Say what is to be done.');
  if (check?.trim() === '') refuse('--check is empty. Give it a command, or leave it out.');
  if (on?.replaceAll(',', '').trim() === '') refuse('--on is empty. Give it a machine, or leave it out.');
}

function checkHirer({ label }: Principal, isHirer: boolean, { harness, on, check, budget }: Request<'addTask'>): void {
  if (!isHirer) {
    throw new NexusError(
      'forbidden',
      `${label} may not add tasks. That is for agents that your user launched, and named in "hire" under [work] in ${TEAM_FILE_NAME}.`,
    );
  }
  if ((harness ?? on ?? check ?? budget) !== undefined)
    throw new NexusError(
      'forbidden',
      `A task of ${label}'s runs by the user's settings. Leave out --harness, --on, --check and --budget.`,
    );
}

function dependency({ tasks: { board } }: Daemon, text: string): string {
  const { id, state } = board.find(text);
  if (state !== 'cancelled') return id;
  throw new NexusError(
    'not_possible',
    `${id} was cancelled, so nothing can come after it. Leave it out, or run "nexus task retry ${id}" first.`,
  );
}
