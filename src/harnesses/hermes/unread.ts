import type { BridgeContext } from '../bridge.js';

/** Hermes reports a prompt before its model sees it. So mail that is unconfirmed at its end was never read. */
export function returningUnread(context: BridgeContext): BridgeContext {
  return {
    ...context,
    emit(event) {
      if (event.type === 'exited' || event.type === 'broken') context.emit({ type: 'returned' });
      context.emit(event);
    },
  };
}
