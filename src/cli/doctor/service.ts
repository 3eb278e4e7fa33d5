import { existsSync } from 'node:fs';
import { findService } from '../../install/service.js';
import { serviceLine } from '../../ui/daemon.js';
import type { Finding } from '../../ui/findings.js';
import { ok, warning } from './finding.js';

/** Nothing, unless one is installed. */
export function checkLoginService(home: string, env: NodeJS.ProcessEnv): Finding[] {
  const service = findService(home, env);
  if (!service) return [];
  const gone = [service.node, service.nexus].find((path) => !existsSync(path));
  if (gone === undefined) return [ok('service', serviceLine(service))];
  const again = `Run "${installCommand(home, env)}" again.`;
  return [warning('service', `${service.file} runs ${gone}, which has gone.`, again)];
}

/** With the flags of the last install, since one that is left out is undone. */
export function installCommand(home: string, env: NodeJS.ProcessEnv): string {
  const restore = findService(home, env)?.restore ? ' --restore' : '';
  return `nexus daemon install${restore}${findService(home, env, 'web') ? ' --web' : ''}`;
}
