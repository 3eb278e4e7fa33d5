// Runs inside OpenCode 2's TUI. The host hears all else from the server, which does not know what is on screen.
import { linePeer } from '../../../../transport/rpc.js';
import { dial } from '../../../../transport/sockets.js';
import { isAtEmptyPrompt, type Renderer } from '../../prompt-box.js';
import { Drafts } from '../../v2/drafts.js';

interface TuiApi {
  data: { session: { get(id: string): object | undefined; root(id: string): string } };
  renderer: Renderer;
  keymap: { mode: { current(): string } };
  ui: {
    router: { current(): { type: string; sessionID?: string }; navigate(to: object): void };
    model?: { current(): { providerID: string; modelID: string; variant?: string } | undefined };
  };
}

async function setup({ data, ui, renderer, keymap }: TuiApi): Promise<(() => void) | undefined> {
  const { createEffect, createRoot } = await import('solid-js');
  const path = process.env.NEXUS_OPENCODE_SCREEN;
  const socket = path ? await dial(path) : undefined;
  if (!socket) return;
  const host = linePeer(socket, socket);
  host.handle('show', (params) => ui.router.navigate({ type: 'session', ...(params as object) }));
  const drafts = new Drafts(renderer, () => ui.router.current().sessionID ?? null);
  const hasDraft = (): boolean => [...drafts.places].some((id) => id === null || data.session.get(id));
  host.handle('isBlank', () => isAtEmptyPrompt(renderer, keymap.mode.current()) && !hasDraft());

  let dispose: (() => void) | undefined;
  createRoot((end) => {
    dispose = end;
    createEffect(() => {
      const { type, sessionID } = ui.router.current();
      if (type === 'home') host.notify('shown', { id: null });
      else if (sessionID && data.session.get(sessionID)) host.notify('shown', { id: data.session.root(sessionID) });
    });
    createEffect(() => {
      const model = ui.model?.current();
      if (model) host.notify('selected', { providerID: model.providerID, id: model.modelID, variant: model.variant });
    });
  });
  return () => {
    dispose?.();
    drafts.close();
    socket.end();
  };
}

export default { id: 'nexus', setup };
