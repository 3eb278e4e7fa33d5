// A home may be a copy of another, or may have moved. What a descriptor says of processes is then not its to act on.
import { join, relative } from 'node:path';
import { homeOfHost } from '../../install/build.js';
import type { Trouble } from '../../protocol/daemon-api.js';
import { labelOf } from '../../protocol/names.js';
import type { Descriptor } from '../../protocol/stored.js';
import { peekDescriptor } from '../../store/descriptors.js';
import { isSamePlace } from '../../system/paths.js';
import { commandLine } from '../../system/process-details.js';
import { isAlive, listProcesses, pidsWithVariable } from '../../system/processes.js';
import { pathNow } from '../worktrees/site.js';
import type { Member } from './member.js';

type Refusal = Omit<Trouble, 'agent'>;

/** The home that last started the agent, if that is not this one. The first release left only its host to say so. */
export function otherHomeOf(home: string, data: Readonly<Descriptor>): string | undefined {
  const { runtime } = data;
  const last = data.home ?? (runtime && isAlive(runtime.host) ? homeOfHost(commandLine(runtime.host.pid)) : undefined);
  return last && !isSamePlace(last, home) ? last : undefined;
}

/** Follows a worktree that has moved with its home. */
export function followMove(home: string, member: Member): void {
  const { worktree, cwd } = member.data;
  const path = worktree && pathNow(home, worktree.path);
  if (worktree && path && path !== worktree.path)
    member.save({ worktree: { ...worktree, path }, cwd: join(path, relative(worktree.path, cwd)) });
}

/** The original will deliver the mail that was queued, so a copy must not wake for it. */
export function holdIfCopied(home: string, member: Member): void {
  const { data } = member;
  const isCopy = data.home !== null && !isSamePlace(data.home, home) && peekDescriptor(data.home, data.sessionId);
  if (isCopy && !data.stopped && !data.registered) member.save({ stopped: true, asleep: false });
}

/** Why the agent may not start here: it would live twice, in one conversation. */
export function livesElsewhere(home: string, data: Readonly<Descriptor>): Refusal | undefined {
  const other = otherHomeOf(home, data);
  const original = other === undefined ? undefined : peekDescriptor(other, data.sessionId);
  const host = [original?.runtime?.host, data.twin].find((each) => each && isAlive(each));
  if (!host) return undefined;
  const label = labelOf(data);
  return {
    why: `${label} runs under the home ${other}, from which this one was copied.`,
    cure: original ? useThatHome(label) : `If that home has gone, end its Nexus process with "kill ${host.pid}".`,
  };
}

/** An original knows nothing of its copies, so it looks for a harness of this agent under another home's host. */
export function livesInCopy(home: string, data: Readonly<Descriptor>): Refusal | undefined {
  const marked = data.launch ? [] : pidsWithVariable(`NEXUS_SESSION_ID=${data.sessionId}`);
  if (marked.length === 0) return undefined;
  const other = listProcesses()
    .flatMap(({ pid, parent }) => (marked.includes(pid) && homeOfHost(commandLine(parent))) || [])
    .find((each) => !isSamePlace(each, home));
  if (other === undefined) return undefined;
  const label = labelOf(data);
  return { why: `${label} runs under the home ${other}, which is a copy of this one.`, cure: useThatHome(label) };
}

function useThatHome(label: string): string {
  return `Use that home, or run "nexus stop ${label}" in it first.`;
}
