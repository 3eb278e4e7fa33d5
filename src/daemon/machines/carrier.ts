import type { Readable, Writable } from 'node:stream';
import { NexusError } from '../../protocol/errors.js';
import type { LinkFault } from '../../protocol/machine.js';

/** The pipe under a link. All that comes in is the other daemon's. */
export interface Carrier {
  input: Readable;
  output: Writable;
  /** Closes it, and ends whatever process carries it. */
  end(): void;
}

/** Why there is no link, with the next step. */
export class LinkError extends NexusError {
  constructor(
    readonly fault: LinkFault,
    message: string,
  ) {
    super('unreachable', message);
  }
}
