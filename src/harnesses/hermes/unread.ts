import type { BridgeContext, BridgeEvent } from '../bridge.js';

/** Hermes reports a prompt before its model sees it. So mail that was never confirmed was never read. */
export class UnreadMail {
  ids: string[] = [];

  constructor(private readonly context: Pick<BridgeContext, 'emit'>) {}

  /** Passes an event on to the host. If it is the harness's last, the unread mail goes back first. */
  emit(event: BridgeEvent): void {
    if (event.type === 'confirmed') this.ids = this.ids.filter((id) => !event.ids.includes(id));
    if (event.type === 'exited' || event.type === 'broken') this.giveBack();
    this.context.emit(event);
  }

  giveBack(): void {
    const { ids } = this;
    this.ids = [];
    if (ids.length > 0) this.context.emit({ type: 'returned', ids });
  }
}
