// What is on disk under NEXUS_HOME.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { paths } from '../../install/home.js';
import { manualPath } from '../../install/manual.js';
import { listDamaged } from '../../store/damaged.js';
import { SettingsFile } from '../../store/settings.js';
import { count } from '../../text/strings.js';
import type { Finding } from '../../ui/findings.js';
import { error, ok } from './finding.js';

const OTHERS = 0o077;

export function checkFiles(home: string): Finding[] {
  const { error: fault } = new SettingsFile(home);
  return [
    checkPermissions(home),
    fault
      ? error('settings', fault, 'Fix the file. Until then it is not in force.')
      : ok('settings', 'They are valid.'),
    ...listDamaged(home).map((path) =>
      error(
        'damaged data',
        `${path} could not be read, and was set aside.`,
        `Take from it what you need, then delete it. To restore an agent from it, see ${manualPath('troubleshooting.md')}`,
      ),
    ),
  ];
}

function checkPermissions(home: string): Finding {
  const ours = [
    paths.agents(home),
    paths.journal(home),
    join(home, 'tasks'),
    join(home, 'logs'),
    join(home, 'run'),
  ].filter(existsSync);
  const below = (directory: string): string[] =>
    readdirSync(directory, { recursive: true, encoding: 'utf8' }).map((name) => join(directory, name));
  const isOpen = (path: string): boolean => ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & OTHERS) !== 0;
  const open = [home, ...ours, ...ours.flatMap(below)].filter(isOpen);
  if (open.length === 0) return ok('permissions', `Only you can read ${home}.`);
  const message = `Other users have access to ${open[0]}${open.length > 1 ? ` and ${count(open.length - 1, 'more path')}` : ''}.`;
  return error('permissions', message, `Run: ${quote(['chmod', '-R', 'go-rwx', home])}`);
}
