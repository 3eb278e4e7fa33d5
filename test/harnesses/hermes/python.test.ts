import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findPython } from '../../../src/harnesses/hermes/python.js';
import { createWorld } from '../../support/world.js';

function install(script: (venv: string) => string, directory = 'venv/bin') {
  const world = createWorld();
  const python = world.write(join(directory, 'python3'), '', 0o700);
  const program = world.write('local/hermes', script(world.directory(directory)), 0o700);
  return { world, python, program, env: world.env };
}

test('pip names the interpreter in the first line', () => {
  const { python, ...launch } = install((venv) => `#!${venv}/python3\nimport sys\n`);
  expect(findPython(launch)).toBe(python);
});

test('pip writes a shell preamble for a path with a space', () => {
  const { python, ...launch } = install((venv) => `#!/bin/sh\n'''exec' "${venv}/python3" "$0" "$@"\n`, 'my venv/bin');
  expect(findPython(launch)).toBe(python);
});

test('the installer’s wrapper leads into the virtual environment', () => {
  const { python, ...launch } = install(
    (venv) => `#!/usr/bin/env bash\nunset PYTHONPATH\nexec "${venv}/hermes" "$@"\n`,
  );
  expect(findPython(launch)).toBe(python);
});

test('a script that names none runs on the interpreter beside it, also through a link', () => {
  const { world, python, program, env } = install(() => '#!/usr/bin/env python3\n', 'local');
  symlinkSync(program, join(world.bin, 'hermes'));
  expect(findPython({ program: join(world.bin, 'hermes'), env })).toBe(python);
});

test('an unknown layout asks for HERMES_PYTHON, and takes it', () => {
  const { python, program, env } = install(() => '#!/bin/sh\ndocker run hermes\n');
  expect(() => findPython({ program, env })).toThrow('--env HERMES_PYTHON=<path>');
  expect(findPython({ program, env: { ...env, HERMES_PYTHON: python } })).toBe(python);
});
