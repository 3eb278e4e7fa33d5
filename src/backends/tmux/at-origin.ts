import type { HostRequest } from '../backend.js';
import { newWindow, open, takeOver, withHost, type Opened } from './open.js';
import type { Found } from './origin.js';
import type { TmuxPlace } from './place.js';
import { TmuxError } from './server.js';
import type { Unused } from './unused.js';

/** Opens the pane in a session of the user's: in place of a restored shell, as a split, or as a window. */
export async function openAtOrigin(
  request: HostRequest,
  place: TmuxPlace,
  found: Found,
  { unused, isNewServer }: { unused: Unused[]; isNewServer: boolean },
): Promise<{ opened?: Opened; notice?: string }> {
  // Another agent that is being revived may get to one first.
  for (const shell of unused.filter(({ pane }) => pane.session_id === found.session)) {
    const opened = await open(request, place, [takeOver(request, shell)]);
    if (opened) return { opened };
  }

  let notice: string | undefined;
  if (place.placement === 'split' && found.split) {
    try {
      return { opened: await open(request, place, [withHost(request, found.split)]) };
    } catch (error) {
      if (!isRefusal(error, 'no space')) throw error;
      notice = `There was no room to split the pane, so ${request.label} has a window of its own.`;
    }
  }
  // A restore that is yet to come skips a window whose number is taken, so the agent takes none but its own.
  const at = isNewServer ? place.pane?.position : undefined;
  const index = at?.session === found.origin.sessionName ? at?.window : undefined;
  const opened = await open(request, place, [newWindow(request, found.session, index)]).catch((error: unknown) => {
    if (!isRefusal(error, 'in use')) throw error;
    return open(request, place, [newWindow(request, found.session)]);
  });
  return { opened, notice };
}

function isRefusal(error: unknown, words: string): boolean {
  return error instanceof TmuxError && error.reason.includes(words);
}
