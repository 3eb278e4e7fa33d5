import { THIS_MACHINE } from '../../protocol/address.js';
import { codeOf, messageOf, NexusError } from '../../protocol/errors.js';
import type { LaunchChoices } from '../../protocol/launch-options.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import { sentence } from '../../text/words.js';
import type { FarMachine } from '../machines/far-machine.js';

/** The harness of a task cannot run on the machine that it was given to. */
export class Lacking extends NexusError {
  constructor(message: string) {
    super('launch_failed', message);
  }
}

/** Which harnesses cannot run on which machines, so that their tasks go to the others. A new daemon finds out again. */
export class Lacks {
  /** Null where it has been seen to run. */
  readonly #known = new Map<string, string | null>();

  /** The cause and the next step. With no id, for this machine. */
  of(machineId: string | undefined, harness: string): string | undefined {
    return this.#known.get(keyOf(machineId, harness)) ?? undefined;
  }

  note(machineId: string | undefined, harness: string, why: string | null): void {
    this.#known.set(keyOf(machineId, harness), why);
  }

  /** Someone may have installed it since. */
  forget(): void {
    for (const [key, why] of this.#known) if (why !== null) this.#known.delete(key);
  }

  /** Finds out, unless it has been seen to run there. Throws if the machine cannot be asked. */
  async ask(machine: FarMachine, harness: string, { mode, env }: LaunchChoices): Promise<string | undefined> {
    if (this.#known.get(keyOf(machine.id, harness)) === null) return undefined;
    const launch = { harness, mode, env, cwd: '/', terminal: { columns: 80, rows: 24 } };
    const why = await machine.call('checkLaunch', launch, { by: NEXUS_ITSELF }).catch((error: unknown) => {
      if (codeOf(error) === 'unreachable') throw error;
      return sentence(messageOf(error));
    });
    this.note(machine.id, harness, why);
    return why ?? undefined;
  }
}

function keyOf(machineId: string | undefined, harness: string): string {
  return `${machineId ?? THIS_MACHINE} ${harness}`;
}
