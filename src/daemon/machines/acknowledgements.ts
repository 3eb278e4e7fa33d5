// What a machine is told of the mail that it has handed over.
import { FRAME_ENTRIES, type Receipt } from '../../protocol/link-api.js';
import type { StoredMessage } from '../../protocol/stored.js';
import { inChunks } from '../../system/chunks.js';
import type { Daemon } from '../daemon.js';
import { originOf } from './arrivals.js';
import type { FarMachine } from './far-machine.js';

/** The progress of a message is read as it goes out, so that no receipt is older than the one before it. */
type Owed = Receipt | { message: StoredMessage; took?: number };

export class Acknowledgements {
  readonly #owed = new Map<FarMachine, Map<string, Owed>>();

  constructor(private readonly parts: Pick<Daemon, 'events' | 'machines' | 'views'>) {
    const follow = (message: StoredMessage): void => {
      // The machine that wrote it may since have got a link of its own.
      for (const id of new Set([message.letter.via, originOf(message)])) {
        const machine = parts.machines.get(id ?? '');
        if (machine && machine.nextStop === machine) this.tell(machine, message);
      }
    };
    parts.events.on('message', follow).on('purged', follow);
  }

  tell(machine: FarMachine, message: StoredMessage, took?: number): void {
    const earlier = this.#owed.get(machine)?.get(message.id);
    this.#owe(machine, message.id, {
      message,
      took: took ?? (earlier && 'took' in earlier ? earlier.took : undefined),
    });
  }

  send(machine: FarMachine, receipt: Receipt): void {
    this.#owe(machine, `${receipt.is} ${receipt.id}`, receipt);
  }

  flush(): void {
    const all = [...this.#owed];
    this.#owed.clear();
    for (const [{ link }, owed] of all) {
      const receipts = Array.from(owed.values(), (each) => ('is' in each ? each : this.#receiptFor(each)));
      for (const some of inChunks(receipts, FRAME_ENTRIES)) link?.tell('receipts', { receipts: some });
    }
  }

  #owe(machine: FarMachine, key: string, owed: Owed): void {
    if (!machine.link) return;
    if (this.#owed.size === 0) setImmediate(() => this.flush());
    this.#owed.set(machine, (this.#owed.get(machine) ?? new Map<string, Owed>()).set(key, owed));
  }

  #receiptFor({ message, took }: Exclude<Owed, Receipt>): Receipt {
    const { id, state, attempt, turn, deliveredAt, outcome, error, continuedBy } = message;
    const { contextLost, missingVariables, purged } = message;
    const result = { turn, deliveredAt, outcome, error, continuedBy, contextLost, missingVariables, purged };
    const held = this.parts.views.message(message).heldBecause;
    return { is: 'here', id, took, progress: { state, attempt, ...result }, held };
  }
}
