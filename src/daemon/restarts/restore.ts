import pLimit from 'p-limit';
import { backendFor } from '../../backends/registry.js';
import type { Trouble } from '../../protocol/daemon-api.js';
import { messageOf } from '../../protocol/errors.js';
import type { Principal } from '../../protocol/principal.js';
import type { Restored } from '../../protocol/restore.js';
import { turnOf } from '../../protocol/turn.js';
import { restoreSummary } from '../../text/restore.js';
import { someOf } from '../../text/words.js';
import { isAtWork } from '../agents/between-turns.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import { mayLend } from '../environment/recall.js';
import type { Shell } from '../environment/shell.js';

const AT_ONCE = 3;
const CLEAN_UP_MS = 30_000;

interface Asking {
  by: Principal;
  shell: Shell | undefined;
  onProgress: (text: string) => void;
}

/** Brings back the agents that went down with the machine, and the panes of those that slept. */
export class Restorer {
  readonly #oneRun = pLimit(1);
  /** Panes open in the order of their launches, which gives the layout that they had. */
  readonly #onePane = pLimit(1);

  constructor(private readonly daemon: Daemon) {}

  troubles(): Trouble[] {
    const due = this.daemon.roster.all().filter((member) => isConcerned(member) && !member.data.runtime);
    const why = `${someOf(due.map(({ label }) => label))} went down with the machine.`;
    return due.length > 0 ? [{ agent: '', about: 'restore', why, cure: 'Run "nexus restore".' }] : [];
  }

  async plan(): Promise<Restored[]> {
    return (await this.#concerned()).map((member) => this.#entryOf(member));
  }

  run(asking: Asking): Promise<Restored[]> {
    return this.#oneRun(async () => {
      const shell = { ...asking.shell, env: asking.shell?.env ?? {}, isRestoring: true };
      if (asking.shell) this.#lend(shell);
      const concerned = await this.#concerned();
      for (const member of this.daemon.roster.all())
        if (member.caller === shell && !concerned.includes(member)) member.caller = undefined;
      const planned = concerned.map((member) => ({
        member,
        lost: member.data.lost,
        entry: this.#entryOf(member),
      }));
      await pLimit(AT_ONCE).map(planned, async ({ member, entry }) => {
        try {
          await this.#bringBack(member, { ...asking, shell });
        } catch (error) {
          if (!isDoneWith(member)) Object.assign(entry, { outcome: 'failed', error: messageOf(error) });
        }
      });
      // Only now, so that a restore which is cut short leaves the next one all of its report.
      for (const { member, lost, entry } of planned)
        if (lost && lost === member.data.lost && entry.outcome !== 'failed') member.save({ lost: null });
      const entries = planned.flatMap(({ member, entry }) => (isDoneWith(member) && !entry.cut ? [] : entry));
      if (entries.length > 0) await this.daemon.intake.leaveNote(restoreSummary(entries));
      return entries;
    });
  }

  /** Tasks and waiting mail do not wait for a restore. What they start from now on gets this shell's variables too. */
  #lend(shell: Shell): void {
    const { roster, tasks } = this.daemon;
    for (const member of roster.all()) member.caller ??= shell;
    const open = [...tasks.board.started(), ...tasks.board.queued];
    for (const task of new Map(open.map((each) => [each.origin, each])).values()) tasks.origins.lend(task, shell);
  }

  /** A daemon that has just started is still finding out which hosts are dead. */
  async #concerned(): Promise<Member[]> {
    const { roster, events } = this.daemon;
    const isKnown = (member: Member): boolean => member.removed || member.heardFrom;
    await Promise.all(roster.all().map((member) => events.untilWithin(CLEAN_UP_MS, member, () => isKnown(member))));
    return roster.all().filter(isConcerned);
  }

  #entryOf(member: Member): Restored {
    const { id, data, link } = member;
    const { journal, tasks } = this.daemon;
    const turn = data.lost?.cutTurn ?? null;
    const task = tasks.launchedFor(id);
    const cut = turn !== null && {
      turn,
      deadLetters: [...journal.deadFor(id)].filter((message) => message.turn === turn).map((message) => message.id),
      task: task && tasks.board.underWay.has(task) ? task.id : null,
      isLast: Math.max(turnOf(member), link.status?.turn ?? 0) <= turn,
    };
    const outcome = data.asleep ? 'asleep' : data.runtime ? 'running' : 'restored';
    return { sessionId: id, name: data.name, outcome, paused: data.paused, cut: cut || null, error: null };
  }

  async #bringBack(member: Member, { by, shell, onProgress }: Asking & { shell: Shell }): Promise<void> {
    const { lifecycle, actions, events } = this.daemon;
    const stopRelay = events.relayProgress(member.id, (text) => onProgress(`${member.label}: ${text}`));
    const start = async (): Promise<void> => {
      if (isDoneWith(member)) return;
      if (member.link.atRest) await actions.record(by, 'resume', member);
      await lifecycle.start(member, { shell });
    };
    try {
      if (member.data.asleep) return await this.#onePane(() => lifecycle.reopenParked(member, shell));
      await (member.data.backend === null ? start() : this.#onePane(start));
      await lifecycle.untilStarted(member);
      if (isAtWork(this.daemon, member) || isDoneWith(member) || !canMakeUp(member, shell)) return;
      await lifecycle.start(member, { afresh: true, shell });
      await lifecycle.untilStarted(member);
    } finally {
      if (member.caller === shell) member.caller = undefined;
      stopRelay();
    }
  }
}

/** It came back before the restore, as for its task, and without a variable that the restoring shell has. */
function canMakeUp({ data }: Member, shell: Shell): boolean {
  return mayLend(shell, data) && data.missingVariables.some((name) => name in shell.env);
}

/** Its task, or a person, may end it while the restore is under way. */
function isDoneWith({ removed, data }: Member): boolean {
  return removed || data.stopped;
}

function isConcerned({ data: { stopped, asleep, lost, backend, place } }: Member): boolean {
  if (stopped) return false;
  return asleep ? (backendFor(backend).hasLostServer?.(place) ?? false) : lost !== null;
}
