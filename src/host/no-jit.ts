// zod compiles each schema at its first use, which a host's few parses never pay back. Import this before any schema.
import * as z from 'zod';

z.config({ jitless: true });
