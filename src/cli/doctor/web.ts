// The web page. All is read from files, so it is the same for an agent, and with no daemon.
import { currentBuild } from '../../install/build.js';
import { findService, type ServiceFile } from '../../install/service.js';
import { peekDevices } from '../../store/devices.js';
import { SettingsFile } from '../../store/settings.js';
import { findWebServer } from '../../store/web-server.js';
import { count } from '../../text/strings.js';
import type { Finding } from '../../ui/findings.js';
import { ok, warning } from './finding.js';
import { installCommand } from './service.js';

/** Nothing, unless it is served or is meant to be. */
export function checkWeb(home: string, env: NodeJS.ProcessEnv): Finding[] {
  const { url, port } = new SettingsFile(home).current.web;
  const service = findService(home, env, 'web');
  const server = findWebServer(home);
  const install = installCommand(home, env);
  if (!server) {
    if (service)
      return [warning('web', 'The page is installed, but nothing serves it.', revival(service, port, install))];
    const start = `Run "nexus web", or "${install} --web" to keep it running.`;
    return url ? [warning('web', `web.url is ${url}, but nothing serves the page.`, start)] : [];
  }

  const where = `http://127.0.0.1:${server.port}/${url && `, for ${url}`}`;
  const served = ok('web', `The page is served at ${where}, with ${count(peekDevices(home).length, 'device')} paired.`);
  if (server.build === currentBuild().id) return [served];
  const then = service ? `run "${install}"` : 'run "nexus web" again';
  const cure = server.isService && service ? `Run "${install}" again.` : `End that process, and ${then}.`;
  return [served, warning('web', `Process ${server.pid} serves the page from another build of Nexus.`, cure)];
}

function revival({ manager, name }: ServiceFile, port: number, install: string): string {
  const why = manager === 'systemd' ? `journalctl --user -u ${name}` : 'nexus web --no-pair';
  return `Run "${install}" again. If port ${port} is taken, set web.port first. "${why}" says why it fails.`;
}
