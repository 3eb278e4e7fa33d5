// How a repository is tested, and what a fresh checkout of it needs first, going by the files at its top.
import * as z from 'zod';
import { parseJson } from '../../system/json.js';

export interface TopFiles {
  names: string[];
  read: (name: string) => string;
}

export interface Commands {
  check?: string;
  setup?: string;
}

/** It holds if a file's name matches, and that file's text does too. */
type Sign = [name: RegExp, text?: RegExp];
type Rule = Commands & { signs: Sign[] };

const PYTEST: Sign = [/^(pyproject\.toml|setup\.cfg|tox\.ini|Pipfile|.*requirements.*\.txt|uv\.lock)$/, /\bpytest\b/];
const GEMFILE: Sign = [/^Gemfile$/];

/** A target of the repository's own knows more than a tool's default does. In each group the first match counts. */
const GROUPS: Rule[][] = [
  [
    { signs: [[/^\.?justfile$/i, /^@?test( [^:\n]*)?:(?!=)/m]], check: 'just test' },
    { signs: [[/^(GNUm|M|m)akefile$/, /^([\w-]+ +)*test( +[\w-]+)* *:(?!:?=)/m]], check: 'make test' },
    { signs: [[/^(GNUm|M|m)akefile$/, /^([\w-]+ +)*check( +[\w-]+)* *:(?!:?=)/m]], check: 'make check' },
  ],
  [{ signs: [[/^Cargo\.toml$/]], check: 'cargo test' }],
  [{ signs: [[/^go\.mod$/]], check: 'go test ./...' }],
  [
    { signs: [[/^uv\.lock$/], PYTEST], check: 'uv run pytest' },
    { signs: [[/^poetry\.lock$/], PYTEST], check: 'poetry run pytest', setup: 'poetry install' },
    { signs: [[/^tox\.ini$/, /^\[(tox|testenv)\]/m]], check: 'tox' },
    // As a module it imports from the worktree first, ahead of a copy installed from the user's checkout.
    { signs: [PYTEST], check: 'python3 -m pytest' },
    { signs: [[/^(pytest\.ini|conftest\.py)$/]], check: 'python3 -m pytest' },
  ],
  [
    { signs: [[/^gradlew$/]], check: './gradlew test' },
    { signs: [[/^(build|settings)\.gradle(\.kts)?$/]], check: 'gradle test' },
    { signs: [[/^mvnw$/]], check: './mvnw test' },
    { signs: [[/^pom\.xml$/]], check: 'mvn test' },
    { signs: [[/^build\.sbt$/]], check: 'sbt test' },
  ],
  [{ signs: [[/^mix\.exs$/]], check: 'mix test', setup: 'mix deps.get' }],
  [
    { signs: [GEMFILE, [/^\.rspec$/]], check: 'bundle exec rspec', setup: 'bundle install' },
    { signs: [GEMFILE, [/^Rakefile$/, /test|rails/i]], check: 'bundle exec rake test', setup: 'bundle install' },
  ],
  [{ signs: [[/^composer\.json$/, /"test"\s*:/]], check: 'composer test', setup: 'composer install' }],
  [{ signs: [[/^deno\.jsonc?$/]], check: 'deno test' }],
  [{ signs: [[/\.(slnx?|[cf]sproj)$/]], check: 'dotnet test' }],
  [{ signs: [[/^Package\.swift$/]], check: 'swift test' }],
  [{ signs: [[/^build\.zig$/]], check: 'zig build test' }],
];

/** With no lock file, `loose` writes none where it can, since that would land with the first task. */
const MANAGERS = [
  { name: 'pnpm', lock: /^pnpm-lock\.yaml$/, exact: 'install --frozen-lockfile', loose: 'install --no-lockfile' },
  { name: 'yarn', lock: /^yarn\.lock$/, exact: 'install --frozen-lockfile', loose: 'install' },
  { name: 'bun', lock: /^bun\.lockb?$/, exact: 'install --frozen-lockfile', loose: 'install --no-save' },
  { name: 'npm', lock: /^(package-lock|npm-shrinkwrap)\.json$/, exact: 'ci', loose: 'install --no-package-lock' },
] as const;

const packageFile = z.looseObject({
  packageManager: z.string().catch(''),
  scripts: z.object({ test: z.string().trim() }).catch({ test: '' }),
});

/** One test command, and the set-up of every language that is there. */
export function commandsOf(files: TopFiles): Commands {
  const holds = ([name, text]: Sign): boolean =>
    files.names.some((each) => name.test(each) && (text?.test(files.read(each)) ?? true));
  const found = [ofPackage(files), ...GROUPS.flatMap((rules) => rules.find(({ signs }) => signs.every(holds)) ?? [])];
  return {
    check: found.find(({ check }) => check)?.check,
    setup: found.flatMap(({ setup }) => setup ?? []).join(' && ') || undefined,
  };
}

function ofPackage({ names, read }: TopFiles): Commands {
  const { data } = packageFile.safeParse(names.includes('package.json') && parseJson(read('package.json')));
  if (!data) return {};
  const isLocked = ({ lock }: { lock: RegExp }): boolean => names.some((name) => lock.test(name));
  const manager =
    MANAGERS.find(({ name }) => data.packageManager.startsWith(`${name}@`)) ?? MANAGERS.find(isLocked) ?? MANAGERS[3];
  const { name, exact, loose } = manager;
  const isNewYarn = name === 'yarn' && (names.includes('.yarnrc.yml') || /^yarn@(?!1\.)/.test(data.packageManager));
  const install = !isLocked(manager) ? loose : isNewYarn ? 'install --immutable' : exact;
  const hasDependencies =
    names.includes('pnpm-workspace.yaml') ||
    Object.entries(data).some(([key, value]) => /dependencies$|^workspaces$/i.test(key) && Object.keys(value ?? {})[0]);
  const { test } = data.scripts;
  return {
    // "bun test" is Bun's own runner, and not the script.
    check:
      test === '' || test.includes('no test specified') ? undefined : `${name}${name === 'bun' ? ' run' : ''} test`,
    setup: hasDependencies ? `${name} ${install}` : undefined,
  };
}
