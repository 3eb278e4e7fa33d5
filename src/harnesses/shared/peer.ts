import type { Readable, Writable } from 'node:stream';
import { linePeer, type Peer } from '../../transport/rpc.js';
import type { BridgeContext } from '../bridge.js';

/** A line to the harness. An event of its that cannot be handled is reported, and the next is read as usual. */
export function harnessPeer(context: Pick<BridgeContext, 'emit'>, input: Readable, output: Writable): Peer {
  return linePeer(input, output, (error) => context.emit({ type: 'fault', during: 'Reading an event', error }));
}
