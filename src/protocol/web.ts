// The devices that may use the web page, and its address.
import * as z from 'zod';
import { processId } from './agent.js';

/** A browser that has been paired. */
export interface Device {
  id: string;
  /** What the browser says that it runs on. */
  name: string;
  pairedAt: string;
  /** To within a minute. */
  lastSeen: string;
}

export const webRequests = {
  /** True if that process is the one that may serve the page. */
  claimWebServer: processId,
  pairingLink: z.object({}),
  devices: z.object({}),
  revokeDevice: z.object({ id: z.string() }),
  pairDevice: z.object({ code: z.string(), name: z.string() }),
  checkDevice: z.object({ token: z.string() }),
};

export interface WebResults {
  claimWebServer: boolean;
  pairingLink: { url: string };
  devices: Device[];
  revokeDevice: Device;
  pairDevice: Device & { token: string };
  checkDevice: Device;
}

/** A browser keeps the token for a whole origin, so the page may not share one under a path. */
function isOrigin(text: string): boolean {
  const url = URL.parse(text);
  // A pattern or a list also parses as a host.
  return url !== null && /^https?:\/\/[\w.:[\]-]+$/.test(url.origin) && url.href === `${url.origin}/`;
}

/** Read as the origin that a browser would send. */
export const publicAddress = z
  .string()
  .trim()
  .refine(
    (text) => text === '' || isOrigin(text),
    'Write an address such as "https://box.example.ts.net", with no path. The page needs a host or a port to itself',
  )
  .overwrite((text) => (isOrigin(text) ? new URL(text).origin : text));
