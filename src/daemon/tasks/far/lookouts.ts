import { addressOn, splitAddress } from '../../../protocol/address.js';
import { codeOf, messageOf } from '../../../protocol/errors.js';
import type { PostingSight } from '../../../protocol/posting.js';
import { NEXUS_ITSELF } from '../../../protocol/principal.js';
import type { Seat } from '../../../protocol/stored-task.js';
import { deferred, type Deferred } from '../../../system/deferred.js';
import { sentence } from '../../../text/words.js';
import type { Daemon } from '../../daemon.js';
import type { FarMachine } from '../../machines/far-machine.js';

const AGAIN_MS = 2000;

interface Lookout {
  /** `unheard` lasts a round trip. */
  contact: 'heard' | 'unheard' | 'unreachable';
  answered: Deferred<void>;
  /** By session id. */
  sights: Map<string, PostingSight>;
  /** Why it says nothing although its link is up. */
  trouble?: string;
}

interface Listener {
  onSight(seatId: string, sight: PostingSight, before: PostingSight | undefined): void;
  onContact(machineId: string): void;
}

/** Follows the authors on other machines. Nothing is kept from one link to the next, so no step rests on old news. */
export class Lookouts {
  readonly #byMachine = new Map<string, Lookout>();

  constructor(
    private readonly daemon: Daemon,
    private readonly listener: Listener,
  ) {
    daemon.events.on('machine', (id) => {
      const lookout = this.#byMachine.get(id);
      if (lookout?.contact === 'unreachable' && !lookout.trouble) this.#byMachine.delete(id);
      listener.onContact(id);
    });
    daemon.events.on('machineRemoved', (id) => listener.onContact(id));
  }

  /** Undefined once it has been removed. */
  machineOf({ id }: Pick<Seat, 'id'>): FarMachine | undefined {
    const machine = this.daemon.machines.get(splitAddress(id).machine ?? '');
    return machine?.isDialled ? machine : undefined;
  }

  /** It is followed from the first time that this is asked. */
  contactWith(machine: FarMachine): Lookout['contact'] {
    return machine.reachable ? (this.#byMachine.get(machine.id) ?? this.#follow(machine)).contact : 'unreachable';
  }

  async untilAnswered({ id }: FarMachine): Promise<void> {
    await this.#byMachine.get(id)?.answered.promise;
  }

  explain({ id, name, reachable }: FarMachine): string {
    const trouble = reachable && this.#byMachine.get(id)?.trouble;
    return trouble || `${name} cannot be reached. It goes on when the link is back; "nexus machines" says more.`;
  }

  sightOf({ id }: Pick<Seat, 'id'>): PostingSight | undefined {
    const { name, machine = '' } = splitAddress(id);
    return this.#byMachine.get(machine)?.sights.get(name);
  }

  /** The answer to a request may overtake the stream, or be overtaken by it. */
  note(machine: FarMachine, sight: PostingSight): void {
    const sights = this.#byMachine.get(machine.id)?.sights;
    const seatId = addressOn(machine.id, sight.id);
    const before = sights?.get(sight.id);
    if (!this.daemon.tasks.board.ofAgent(seatId)) return void sights?.delete(sight.id);
    if (!sights || (before && before.serial > sight.serial)) return;
    sights.set(sight.id, sight);
    this.listener.onSight(seatId, sight, before);
  }

  #follow(machine: FarMachine): Lookout {
    const lookout: Lookout = { contact: 'unheard', answered: deferred(), sights: new Map() };
    const onItem = (sights: PostingSight[]): void => {
      for (const sight of sights) this.note(machine, sight);
      if (lookout.contact !== 'unheard') return;
      lookout.contact = 'heard';
      lookout.answered.resolve();
      this.listener.onContact(machine.id);
    };
    const onEnd = (error: unknown): void => {
      Object.assign(lookout, { contact: 'unreachable', trouble: troubleOf(machine, error) });
      lookout.answered.resolve();
      this.listener.onContact(machine.id);
      const again = (): void => {
        if (this.#byMachine.get(machine.id) === lookout) this.#byMachine.delete(machine.id);
        this.listener.onContact(machine.id);
      };
      setTimeout(again, AGAIN_MS).unref();
    };
    this.#byMachine.set(machine.id, lookout);
    machine.call('postings', {}, { by: NEXUS_ITSELF, onItem }).then(() => onEnd('It has stopped.'), onEnd);
    return lookout;
  }
}

function troubleOf({ name }: FarMachine, error: unknown): string | undefined {
  return codeOf(error) === 'unreachable' ? undefined : `${name} takes no tasks. ${sentence(messageOf(error))}`;
}
