// Pairing browsers with the web page, which another process serves.
import { messageOf, NexusError } from '../../protocol/errors.js';
import { fragmentOf } from '../../protocol/web-routes.js';
import type { WebResults } from '../../protocol/web.js';
import { findWebServer } from '../../store/web-server.js';
import { isAlive, isSame } from '../../system/processes.js';
import type { Handlers } from './call.js';

export const webHandlers: Handlers<keyof WebResults> = {
  // Of several that start at once, only one may open a port.
  claimWebServer(claimant, { daemon }) {
    const holder = findWebServer(daemon.home) ?? daemon.webClaim;
    if (holder && isAlive(holder)) return isSame(holder, claimant);
    daemon.webClaim = claimant;
    return true;
  },

  pairingLink(_, { daemon: { home, settings, devices } }) {
    const server = findWebServer(home);
    if (!server) throw new NexusError('not_possible', 'The web page is not being served. Start it with "nexus web".');
    const address = settings.current.web.url || `http://127.0.0.1:${server.port}`;
    return { url: `${address}/${fragmentOf({ to: 'pair', pair: devices.issueCode() })}` };
  },

  devices: (_, { daemon }) => daemon.devices.list(),

  revokeDevice({ id }, { daemon: { devices, log } }) {
    const device = devices.revoke(id);
    log.info(`Revoked the device ${device.id} (${device.name})`);
    return device;
  },

  pairDevice({ code, name }, { daemon: { devices, log } }) {
    const device = devices.pair(code, name);
    log.info(`Paired the device ${device.id} (${device.name})`);
    return device;
  },

  checkDevice: ({ token }, { daemon: { devices, log } }) =>
    devices.check(token, (error) => log.warn(`A visit of a device was not noted: ${messageOf(error)}`)),
};
