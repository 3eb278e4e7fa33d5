import { setTimeout as delay } from 'node:timers/promises';
import { vi } from 'vitest';
import type { Timing } from '../../../src/protocol/message.js';
import type { Stage } from '../conformance/stage.js';
import { Gate } from '../models/scripted-model.js';
import { Person, type Move, type Tui } from './tui.js';

export const MOMENTS = ['idle', 'in a turn', 'as mail arrives'] as const;

export interface Step {
  move: Move;
  moment: (typeof MOMENTS)[number];
  timing: Timing;
  /** How long after the move's last key the mail is sent, when the two race. */
  lagMs: number;
}

/** Under the minute after which a host gives up on mail, which would hide a stall. */
const PATIENCE_MS = 50_000;

/** One person's time at ada's TUI. Whatever breaks a promise throws. */
export class Sitting {
  readonly #person: Person;
  #sent: string[] = [];
  #gate = new Gate();
  #words = 0;

  constructor(
    private readonly stage: Stage,
    private readonly tui: Tui,
  ) {
    this.#person = new Person(stage.world);
  }

  /** Launches ada, and returns the moves that her TUI advertises. */
  async begin() {
    const { stage, tui } = this;
    stage.world.env.EDITOR = stage.world.env.VISUAL = stage.world.env.BROWSER = 'true';
    tui.prepare?.(stage.world);
    await stage.launch();
    await stage.chat();
    const moves = [...new Set(await tui.discover(this.#person))].sort();
    await this.#calm();
    return moves;
  }

  /** Makes a move, and checks mail, a typed turn and maybe a revival. Returns what Nexus had to say. */
  async take(step: Step, revive: boolean) {
    const { world } = this.stage;
    const before = await world.show('ada');
    await this.#disturb(step);
    const late = this.tui.late?.[step.move];
    if (late) await this.#person.sees(late).catch(() => 'It need not open.');
    const held = await this.#calm();
    if (held) await this.recover();
    const { pid, resumeId } = await world.show('ada');
    const ended = pid !== before.pid;
    await this.#checkReceipts(ended);
    const typed = await this.#typeTurn();
    if (revive || resumeId !== before.resumeId) await this.#checkRevival(typed);
    return held ?? (ended ? 'it ended, and mail revived it' : 'fine');
  }

  async recover() {
    this.#gate.open();
    await this.stage.world.nexus('restart', 'ada');
    await this.#calm();
  }

  async describe() {
    const { world } = this.stage;
    const { state, detail } = await world.show('ada');
    const rows = (await world.rows('ada')).slice(-8).map((row) => JSON.stringify(row).slice(0, 200));
    const screen = await this.#person.screen().catch(String);
    return [`${state}: ${detail}`, ...rows, screen.replace(/\s*\n\s*\n/g, '\n')].join('\n');
  }

  async #disturb({ move, moment, timing, lagMs }: Step) {
    const { world, model } = this.stage;
    const make = (keys: Move) => this.#unlessGone(() => this.#person.make(keys));
    this.#sent = [];
    if (moment === 'in a turn') {
      const gate = (this.#gate = new Gate());
      const cue = await this.#send('yield_turn', gate);
      await this.#until('the turn did not start', () => model.everSaw(cue));
      await make(move);
      await this.#send(timing);
      gate.open();
    } else if (moment === 'as mail arrives') {
      const isCommand = /^\/./.test(move);
      if (isCommand) await this.#person.type(move);
      await Promise.all([make(isCommand ? 'Enter' : move), delay(lagMs).then(() => this.#send(timing))]);
    } else {
      await make(move);
      const cue = await this.#send(timing);
      const explained = async () => model.everSaw(cue) || (await world.show('ada')).state !== 'idle';
      await this.#until('it stayed idle, with the view open and its mail unread', explained);
    }
  }

  /** Leaves every view, until all mail is through. Returns the cause if Nexus rightly holds it. */
  async #calm() {
    const { world } = this.stage;
    let attempt = 0;
    let held: string | undefined;
    await this.#until('it did not come back to its prompt with its mail read', async () => {
      const { state, detail, queued } = await world.show('ada');
      if (state === 'offline' && queued === 0) await world.nexus('resume', 'ada');
      const screen = state !== 'starting' && (await this.#unlessGone(() => this.#person.screen()));
      if (!screen) return false;
      if (!this.tui.atPrompt(screen)) {
        for (const key of this.tui.leave(screen, attempt++)) await this.#unlessGone(() => this.#person.press(key));
        return false;
      }
      if (state === 'waiting' && this.tui.blocks?.some((cause) => cause.test(detail!))) return (held = detail!);
      const receipts = await Promise.all(this.#sent.map((id) => world.message(id)));
      return state === 'idle' && receipts.every((each) => each.state === 'done' || each.state === 'failed');
    });
    return held;
  }

  async #checkReceipts(ended: boolean) {
    const { world, model } = this.stage;
    for (const id of this.#sent.splice(0)) {
      const { state, body, error } = await world.message(id);
      const diedWithIt = ended && ['harness_exited', 'outcome_unknown'].includes(error?.code ?? '');
      if (state === 'failed' && !diedWithIt) throw new Error(`"${body}" failed: ${error?.message}`);
      if (state === 'done' && !model.everSaw(body)) throw new Error(`"${body}" is done, but the model never saw it`);
    }
  }

  async #typeTurn() {
    const { world, model } = this.stage;
    const [text, answer] = [`typed word ${++this.#words} here`, `The answer to word ${this.#words}.`];
    model.when(text, { say: answer });
    // A command that waited for the turn may open its view only now, and take the keys.
    await this.#until('the prompt took no text', async () => {
      await this.#calm();
      await this.#person.type(text);
      const { holds = (screen: string) => screen.includes(text) } = this.tui;
      const shows = async () => holds(await this.#person.screen(), text);
      return vi.waitUntil(shows, { timeout: 5000 }).catch(() => false);
    });
    // A TUI may take an Enter that follows fast typing for part of a paste.
    await this.#until('the prompt was not sent', async () => {
      if (!model.everSaw(text)) await this.#person.press('Enter');
      return vi.waitUntil(() => model.everSaw(text), { timeout: 10_000 }).catch(() => false);
    });
    await this.#until('a typed turn was not recorded', async () => {
      const rows = await world.rows('ada');
      const asked = rows.some((row) => row.kind === 'input' && row.from === 'human' && row.text.includes(text));
      return asked && rows.some((row) => row.kind === 'text' && row.text === answer);
    });
    await this.#calm();
    return text;
  }

  async #checkRevival(typed: string) {
    await this.recover();
    await this.#send('yield_turn');
    await this.#calm();
    await this.#checkReceipts(false);
    if (this.stage.model.timesSeen(typed) === 0) throw new Error('a revival lost the last typed turn');
  }

  async #send(timing: Timing, gate?: Gate) {
    const cue = this.stage.cue({ say: 'Mail was read.', gate });
    this.#sent.push((await (await this.stage.world.client()).send('ada', cue, { timing })).id);
    return cue;
  }

  async #until(fault: string, check: () => unknown) {
    const deadline = Date.now() + PATIENCE_MS;
    while (!(await check())) {
      if (Date.now() > deadline) throw new Error(fault);
      await delay(60);
    }
  }

  /** A move may end the harness, and its pane with it. */
  #unlessGone<T>(act: () => Promise<T>) {
    return act().catch(() => undefined);
  }
}
