// Writes to the agent of a seat.
import { HUMAN } from '../../protocol/names.js';
import { NEXUS_ITSELF, principalOfAgent, THE_PERSON, type Principal } from '../../protocol/principal.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import type { Daemon } from '../daemon.js';
import { patchOf } from '../landing/changes.js';
import { forkPoint, tipOf } from '../landing/fork.js';
import { briefForAuthor, briefForReviewer, paragraphs } from './letters.js';
import type { Role } from './rules.js';

const PATCH_LENGTH = 40_000;

interface Letter {
  id: string;
  from: Principal;
  body: string;
}

export async function send(daemon: Daemon, task: StoredTask, role: Role, { id, letter }: Seat): Promise<void> {
  if (!letter || (daemon.tasks.unsure.has(letter.id) && (await daemon.intake.find(letter.id)))) return;
  await deliver(daemon, id, await letterOf(daemon, task, role, letter));
}

/** A task's text is the word of whoever added it. All else is Nexus's. */
export async function letterOf(
  daemon: Daemon,
  task: StoredTask,
  role: Role,
  { id, brief, note }: NonNullable<Seat['letter']>,
): Promise<Letter> {
  const body = paragraphs(brief && (await briefOf(daemon, task, role)), note);
  return { id, body, from: brief && role === 'author' ? adderOf(daemon, task) : NEXUS_ITSELF };
}

export async function deliver({ intake, roster }: Daemon, sessionId: string, letter: Letter): Promise<void> {
  const member = roster.get(sessionId);
  if (!member) return;
  const to = roster.mailboxOf(member);
  // The rules send it again if it fails, so it is no dead letter.
  await intake.accept({ ...letter, to, timing: 'yield_turn', isFirstPrompt: true, disposable: true, hop: 1 });
}

async function briefOf({ tasks }: Daemon, task: StoredTask, role: Role): Promise<string> {
  const { board, origins } = tasks;
  if (role === 'author') {
    const before = task.after.flatMap((id) => board.get(id) ?? []);
    return briefForAuthor(task, before, task.ownCheck ?? origins.readableTeamOf(task)?.work.check);
  }
  const [git, to] = [await origins.gitOf(task), task.commit ?? 'HEAD'];
  const from = await forkPoint(git, to, await tipOf(git, task.into), task.base);
  return briefForReviewer(task, `${from} ${to}`, await patchOf(git, from, to, PATCH_LENGTH));
}

function adderOf({ roster }: Daemon, { addedBy }: StoredTask): Principal {
  const adder = roster.get(addedBy.id);
  return addedBy.id === HUMAN ? THE_PERSON : adder ? principalOfAgent(adder.data) : NEXUS_ITSELF;
}
