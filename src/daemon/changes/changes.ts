import { isChanging } from '../../protocol/change.js';
import { isDisconnect, isUnknownMethod, NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import { Turns } from '../../system/turns.js';
import { count } from '../../text/strings.js';
import { betweenTurns, isAtWork } from '../agents/between-turns.js';
import { explainSilence } from '../agents/follow-host.js';
import { HOST_ANSWER_MS } from '../agents/host-link.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import type { Shell } from '../environment/shell.js';
import { planChange, type ChangeRequest } from './plan.js';
import { STEPS } from './steps.js';
import { needsRestart, summaryOf } from './summary.js';

/** A disk gives no event when it has room again. */
const RETRY_MS = 10_000;

interface Asker {
  shell?: Shell;
  /** Calls it off, until the turn that it waits for has ended. */
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
}

/** Gives agents other settings or another harness. Each ends up running once, with all of the change or none of it. */
export class Changes {
  readonly #turns = new Turns<Member>();

  constructor(private readonly daemon: Daemon) {}

  /** A request with the mark of the agent's latest change gets that one's result. */
  make(member: Member, request: ChangeRequest, asker: Asker = {}): Promise<void> {
    return this.#turns.take(member, async () => {
      const stopRelay = this.daemon.events.relayProgress(member.id, (text) => asker.onProgress?.(text));
      try {
        await this.#goOn(member, asker.shell);
        if (member.data.change?.mark !== request.mark) await this.#begin(member, request, asker);
      } finally {
        stopRelay();
      }
      const { mark, failure } = member.data.change ?? {};
      if (member.removed) throw new NexusError('no_such_agent', `${member.label} was removed.`);
      if (mark === request.mark && failure) throw new NexusError('launch_failed', failure);
    });
  }

  /** Finishes one that was cut short. */
  takeOver(member: Member): void {
    if (!isChanging(member.data)) return;
    this.#turns
      .take(member, () => this.#goOn(member))
      .catch((error: unknown) =>
        this.daemon.faults.report(`The change of ${member.label} is held up`, error, member.label),
      );
  }

  async #begin(member: Member, request: ChangeRequest, { shell, signal, onProgress }: Asker): Promise<void> {
    checkChangeable(member, request);
    const { to, notices } = await planChange(this.daemon, member, request, shell);
    for (const notice of notices) onProgress?.(notice);
    if (!needsRestart(to)) return member.save(to);
    const onWait = (text: string): void => onProgress?.(`${text} Until then, Ctrl-C calls this off.`);
    await betweenTurns(this.daemon, member, { signal, onWait }, async () => {
      await checkNoDraft(member);
      const { data, link } = member;
      const jobs = link.status?.jobs;
      if (jobs) onProgress?.(`The restart ends ${count(jobs, 'background job')} of ${member.label}.`);
      if (to.worktree === null) onProgress?.(`Its worktree ${data.worktree?.path} stays. See "nexus worktrees".`);
      const was = data.stopped ? 'stopped' : data.runtime || data.asleep ? 'running' : 'down';
      const [at, summary] = [new Date().toISOString(), summaryOf(data, to)];
      member.save({ change: { mark: request.mark, step: 'end', to, from: {}, was, at, summary } });
    });
    await this.#goOn(member, shell);
  }

  async #goOn(member: Member, shell?: Shell): Promise<void> {
    const { daemon } = this;
    // Its user may have begun a turn since the last look.
    const isFree = (): boolean => member.removed || (member.heardFrom && !isAtWork(daemon, member));
    try {
      for (let { change } = member.data; change && change.step !== 'none'; change = member.data.change) {
        if (change.step === 'end') await daemon.events.until(member, isFree);
        if (member.removed) return;
        await STEPS[change.step](daemon, member, change, shell);
      }
    } catch (error) {
      if (member.removed) return;
      daemon.alarms.set(`change ${member.id}`, Date.now() + RETRY_MS, () => this.takeOver(member));
      throw error;
    } finally {
      if (member.removed) await daemon.lifecycle.releasePlace(member);
    }
  }
}

function checkChangeable({ label, data }: Member, { harness }: ChangeRequest): void {
  const refuse = (message: string): never => {
    throw new NexusError('not_possible', message);
  };
  if (data.registered) refuse(`${label} joined with "nexus register", so Nexus does not run it, and cannot change it.`);
  if (data.launch?.worktree) refuse(`${label} has not got past its setup. Finish that with "nexus resume ${label}".`);
  if (harness?.toLowerCase() === data.harness)
    refuse(`${label} runs on ${data.harness} already. For a new conversation, use "nexus restart --fresh ${label}".`);
}

async function checkNoDraft(member: Member): Promise<void> {
  const { label, link, data } = member;
  const outdated = new NexusError(
    'not_possible',
    `${label} runs under another build of Nexus, which cannot tell what a restart would lose. Look at it, run "nexus restart ${label}", then try again.`,
  );
  if (link.unreachable) throw outdated;
  const asking = (data.backend ? link.host : undefined)?.call('hasDraft', {}).catch((error: unknown) => {
    if (isDisconnect(error)) return false;
    throw isUnknownMethod(error) ? outdated : error;
  });
  const hasDraft = asking && (await within(HOST_ANSWER_MS, asking));
  if (asking && hasDraft === undefined) throw new NexusError('not_possible', explainSilence(member));
  if (hasDraft === true)
    throw new NexusError(
      'not_possible',
      `${label} has a draft in its prompt, which a restart would lose. Send or clear it, then try again.`,
    );
}
