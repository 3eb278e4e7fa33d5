import type { Bridge, Prompt } from '../harnesses/bridge.js';
import type { HarnessMode } from '../harnesses/harness.js';
import { renderPrompt } from '../protocol/envelope.js';
import { messageOf } from '../protocol/errors.js';
import type { Handover, HostParams, Mail } from '../protocol/host-api.js';
import { tooLong, whatFits, type PromptLimit } from './fit.js';
import { sending } from './ledger.js';
import type { Tracker } from './tracker.js';

const CONFIRM_BEFORE_CUT_MS = 5000;
/** How long a turn may go on after it was asked to end, before it may be asked again. */
const CUT_MS = 30_000;
const UNCONFIRMED_WHILE_IDLE_MS = 60_000;

interface Surroundings {
  tracker: Tracker;
  mode: PromptLimit & Pick<HarnessMode, 'busy'>;
  /** Syncs these to the notes, or throws. */
  note: (handovers: Handover[]) => void;
  onChange: () => void;
}

/** Hands mail to the harness, one batch at a time, cuts turns for it, and gives up on a batch that is never confirmed. */
export class MailSlot {
  #grace?: NodeJS.Timeout;
  #giveUp?: NodeJS.Timeout;
  /** The turn that was last asked to end. */
  #asked?: { turn: object; timer: NodeJS.Timeout };
  /** The turn that the latest batch was to end by arriving. */
  #preempted?: object;

  constructor(private readonly around: Surroundings) {}

  get cuttable(): boolean {
    const { turn, ledger, needs } = this.around.tracker;
    return (
      turn !== undefined &&
      needs.blocks.size === 0 &&
      !this.#cutting &&
      (ledger.unconfirmedIds.length === 0 || !this.#grace)
    );
  }

  /** It is worked out each time, so that mail which comes back or fails leaves no turn half cut. */
  get #cutting(): boolean {
    const { turn, ledger } = this.around.tracker;
    return this.#asked?.turn === turn || (this.#preempted === turn && ledger.unconfirmedIds.length > 0);
  }

  /**
   * Where mail ends a turn by arriving, only a batch that is stuck here calls for a cut, which may return mail that the
   * model has seen. The daemon cannot tell such a batch from one that is still on its way, or was just confirmed.
   */
  get #getsInUncut(): boolean {
    const { tracker, mode } = this.around;
    return mode.busy.interrupt === 'preempt' && tracker.ledger.unconfirmedIds.length === 0;
  }

  /** False means "not now": the daemon decided on a state that has passed. */
  take(bridge: Bridge, { how, mail }: HostParams<'deliver'>): boolean {
    const { tracker, note, onChange } = this.around;
    const { ledger } = tracker;
    if (mail.every((each) => ledger.knows(each))) return true;
    const fits = how === 'start' ? tracker.state === 'idle' : tracker.state === 'busy' && !this.#cutting;
    const taken = ledger.unconfirmedIds.length > 0 || mail.some((each) => ledger.knows(each));
    if (!fits || taken || tracker.facts.limit || tracker.needs.blocks.size > 0) return false;

    note(mail.map(sending));
    ledger.hand(mail);
    const fitting = this.#keepWhatFits(mail);
    if (fitting.length > 0) this.#handOver(bridge, fitting, how);
    onChange();
    return true;
  }

  /** Whether the bridge should now be asked to end the turn: for the message `by`, or else because someone asked. */
  beginCut({ turn: number, by }: HostParams<'cut'>): boolean {
    const { tracker, onChange } = this.around;
    const { turn } = tracker;
    if (!turn || number !== tracker.recorder.turn) return false;
    if (by !== undefined && (tracker.state !== 'busy' || !this.cuttable || this.#getsInUncut)) return false;
    tracker.cutFor(by);
    clearTimeout(this.#asked?.timer);
    const timer = setTimeout(() => {
      this.#asked = undefined;
      onChange();
    }, CUT_MS);
    this.#asked = { turn, timer };
    // Mail need not stop the subagents to get in.
    const needsBridge = by === undefined || !turn.resting;
    onChange();
    return needsBridge;
  }

  /** Call after each change. Only unbroken idleness counts against unconfirmed mail. */
  review(): void {
    const { tracker, onChange } = this.around;
    this.#endCutRest();
    const pending = tracker.ledger.unconfirmedIds.length > 0;
    if (!pending) this.#grace = void clearTimeout(this.#grace);
    if (!pending || tracker.state !== 'idle') return (this.#giveUp = void clearTimeout(this.#giveUp));
    this.#giveUp ??= setTimeout(() => {
      const message = 'The harness took it, and then stayed idle for a minute without confirming it.';
      tracker.failMail({ code: 'outcome_unknown', message });
      tracker.follow({ type: 'blocked', by: 'silence', cause: 'Its harness took mail, and never confirmed it.' });
      onChange();
    }, UNCONFIRMED_WHILE_IDLE_MS);
  }

  /** The rest of the batch is queued again. A message that is too long alone would block it for ever. */
  #keepWhatFits(batch: Mail[]): Mail[] {
    const { tracker, mode } = this.around;
    const fitting = whatFits(batch, mode);
    const ids = batch.map(({ id }) => id);
    if (fitting.length === 0 && ids.length > 0) {
      tracker.failMail({ code: 'harness_error', message: tooLong(mode) }, ids.slice(0, 1));
      return this.#keepWhatFits(batch.slice(1));
    }
    tracker.ledger.giveBack(ids.slice(fitting.length));
    return fitting;
  }

  #handOver(bridge: Bridge, mail: Mail[], how: Prompt['how']): void {
    const { tracker, onChange } = this.around;
    const { turn } = tracker;
    const ids = mail.map(({ id }) => id);
    const prompt = { text: renderPrompt(mail), ids, how: turn?.resting ? 'start' : how } as const;
    this.#preempted = how === 'preempt' ? turn : undefined;
    if (this.#preempted && ids[0]) tracker.cutFor(ids[0]);
    this.#endCutRest();
    bridge.deliver(prompt).catch((error: unknown) => {
      tracker.failMail({ code: 'harness_error', message: messageOf(error) }, ids);
      onChange();
    });
    this.#startGrace();
  }

  /** The harness is between turns while it waits for subagents, so no word of the cut will come from it. */
  #endCutRest(): void {
    const { tracker } = this.around;
    if (tracker.turn?.resting && this.#cutting) tracker.endTurn({ outcome: 'interrupted' }, undefined);
  }

  #startGrace(): void {
    clearTimeout(this.#grace);
    this.#grace = setTimeout(() => {
      this.#grace = undefined;
      this.around.onChange();
    }, CONFIRM_BEFORE_CUT_MS);
  }
}
