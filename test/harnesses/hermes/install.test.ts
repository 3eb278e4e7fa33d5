import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { refuseOtherBackend } from '../../../src/harnesses/hermes/dotenv.js';
import { findInstall } from '../../../src/harnesses/hermes/install.js';
import { createWorld } from '../../support/world.js';

function install(script: (venv: string) => string, directory = 'venv/bin') {
  const world = createWorld();
  const python = world.write(join(directory, 'python3'), '', 0o700);
  const program = world.write('local/hermes', script(world.directory(directory)), 0o700);
  return { world, python, program, env: world.env };
}

test('pip names the interpreter in the first line', () => {
  const { python, program, env } = install((venv) => `#!${venv}/python3\nimport sys\n`);
  expect(findInstall(program, env)).toEqual({ python, exported: {}, unset: [] });
});

test('pip writes a shell preamble for a path with a space', () => {
  const preamble = (venv: string) => `#!/bin/sh\n'''exec' "${venv}/python3" "$0" "$@"\n' '''\nimport sys\n`;
  const { python, program, env } = install(preamble, 'my venv/bin');
  expect(findInstall(program, env)).toEqual({ python, exported: {}, unset: [] });
});

test('the installer’s wrapper leads into the virtual environment, without the variables that it unsets', () => {
  const { world, python, program, env } = install(
    (venv) => `#!/usr/bin/env bash\nunset PYTHONPATH\nunset PYTHONHOME\nexec "${venv}/hermes" "$@"\n`,
  );
  world.write('venv/bin/hermes', '#!/usr/bin/env python3\n', 0o700);
  expect(findInstall(program, env)).toEqual({ python, exported: {}, unset: ['PYTHONPATH', 'PYTHONHOME'] });
});

test('a wrapper may name the interpreter and a checkout', () => {
  const { python, program, env } = install((venv) => `#!/bin/sh\nexec "${venv}/python3" "/src/agent/hermes" "$@"\n`);
  expect(findInstall(program, env)).toEqual({ python, exported: {}, root: '/src/agent', unset: [] });
});

test('a launcher may lead to another, which holds the start-up code', () => {
  const { world, python, program, env } = install((venv) => `#!/bin/sh\nexec ${venv}/hermes "$@"\n`);
  const code = "import os, sys\nos.environ.pop('PYTHONHOME', None)\nsys.path.insert(0, '/my src')\nmain()\n";
  world.write('venv/bin/hermes', `#!/bin/sh\nexec ${python} -I -c '${code.replaceAll("'", `'"'"'`)}' "$@"\n`, 0o700);
  expect(findInstall(program, env)).toEqual({ python, exported: {}, root: '/my src', unset: ['PYTHONHOME'] });
});

test('a wrapper of the user’s own may set variables, and start from HOME', () => {
  const { world, program, env } = install(
    () => '#!/bin/sh\nexport HERMES_HOME="/my home"\nexec "$HOME/venv/python3" -m hermes_cli.main "$@"\n',
  );
  const python = world.write(join(world.home, 'venv/python3'), '', 0o700);
  expect(findInstall(program, env)).toMatchObject({ python, exported: { HERMES_HOME: '/my home' } });
});

test('a script that names none runs on the interpreter beside it, also through a link', () => {
  const { world, python, program, env } = install(() => '#!/usr/bin/env python3\n', 'local');
  symlinkSync(program, join(world.bin, 'hermes'));
  expect(findInstall(join(world.bin, 'hermes'), env)).toMatchObject({ python });
});

test('an unknown layout needs HERMES_PYTHON', () => {
  const { python, program, env } = install(() => '#!/bin/sh\nexec docker run hermes "${@}"\n');
  expect(findInstall(program, env)).toBeUndefined();
  expect(findInstall(program, { ...env, HERMES_PYTHON: python })).toMatchObject({ python });
});

test('a .env that names another backend is refused, in the profile that is used', () => {
  const world = createWorld();
  const file = world.write(join(world.home, '.hermes/profiles/work/.env'), 'A=1\nexport HERMES_PYTHON=/bin/python\n');
  world.write(
    join(world.home, '.hermes/.env'),
    '# HERMES_PYTHON=x\nHERMES_PYTHON_SRC_ROOT=/x\nHERMES_TUI_GATEWAY_URL=\n',
  );

  expect(() => refuseOtherBackend({ argv: [], env: world.env })).not.toThrow();
  expect(() => refuseOtherBackend({ argv: ['-p', 'work'], env: world.env })).toThrow(`HERMES_PYTHON in ${file}`);
});
