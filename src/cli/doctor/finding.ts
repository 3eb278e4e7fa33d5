import type { Finding } from '../../ui/findings.js';

export function ok(check: string, message: string): Finding {
  return { check, status: 'ok', message, fix: null };
}

export function warning(check: string, message: string, fix: string): Finding {
  return { check, status: 'warning', message, fix };
}

export function error(check: string, message: string, fix: string): Finding {
  return { check, status: 'error', message, fix };
}
