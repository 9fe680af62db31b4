import type { Role } from '../../../src/contract/api/account.ts';

export const ROLES: Record<Role, string> = { member: 'Member', admin: 'Admin' };
