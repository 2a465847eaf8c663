import numpy as np
from scipy.special import expit

from tests.benchmarks.textbook import Case

NA = np.nan


def occupancy(rng):
    cover, wind = rng.normal(size=80), rng.normal(size=(80, 3))
    y = 1.0 * (rng.random((80, 3)) < (rng.random(80) < expit(cover))[:, None] * expit(-wind))
    y[:5, 2] = NA
    model = """model {
      mean.p ~ dunif(0, 1); alpha0 <- logit(mean.p); alpha1 ~ dunif(-20, 20)
      beta0 ~ dnorm(0, 0.3); beta1 ~ dnorm(0, 0.3)
      for (i in 1:M) {
        z[i] ~ dbern(psi[i]); logit(psi[i]) <- beta0 + beta1 * cover[i]
        for (j in 1:J) {
          y[i,j] ~ dbern(p.eff[i,j]); p.eff[i,j] <- z[i] * p[i,j]
          logit(p[i,j]) <- alpha0 + alpha1 * wind[i,j]
        }
      }
      N.occ <- sum(z[])
    }"""
    data = {"y": y, "M": 80, "J": 3, "cover": cover, "wind": wind}
    return Case(model, data, "mean.p alpha1 beta0 beta1 N.occ", {"z": np.nanmax(y, axis=1)})


def dynamic_occupancy(rng):
    z = np.zeros((50, 5))
    for k in range(5):
        z[:, k] = rng.random(50) < (np.where(z[:, k - 1], 0.8, 0.2) if k else 0.6)
    y = rng.random((50, 3, 5)) < 0.5 * z[:, None]
    model = """model {
      psi1 ~ dunif(0, 1)
      for (k in 1:(nyear-1)) { phi[k] ~ dunif(0, 1); gamma[k] ~ dunif(0, 1); p[k] ~ dunif(0, 1) }
      p[nyear] ~ dunif(0, 1)
      for (i in 1:nsite) {
        z[i,1] ~ dbern(psi1)
        for (k in 2:nyear) { muZ[i,k] <- z[i,k-1]*phi[k-1] + (1-z[i,k-1])*gamma[k-1]; z[i,k] ~ dbern(muZ[i,k]) }
        for (j in 1:3) { for (k in 1:nyear) { muy[i,j,k] <- z[i,k]*p[k]; y[i,j,k] ~ dbern(muy[i,j,k]) } }
      }
      psi[1] <- psi1
      for (k in 2:nyear) {
        psi[k] <- psi[k-1]*phi[k-1] + (1-psi[k-1])*gamma[k-1]
        n.occ[k] <- sum(z[1:nsite,k]); growthr[k] <- psi[k]/psi[k-1]
      }
    }"""
    return Case(model, {"y": y, "nsite": 50, "nyear": 5}, "psi phi gamma p n.occ", {"z": y.max(axis=1)})


def community(rng):
    seen = rng.binomial(3, expit(rng.normal(-0.5, 1, 12)) * (rng.random((20, 12)) < 0.5))
    y = np.hstack([seen, np.zeros((20, 10))])
    model = """model {
      omega ~ dunif(0,1); mu.psi ~ dnorm(0, 0.4); mu.p ~ dnorm(0, 0.4); sd.p ~ dunif(0, 3); tau.p <- pow(sd.p, -2)
      for (k in 1:(n+nz)) {
        w[k] ~ dbern(omega); lp[k] ~ dnorm(mu.p, tau.p); lpsi[k] ~ dnorm(mu.psi, 2)
        for (i in 1:20) {
          z[i,k] ~ dbern(w[k] / (1 + exp(-lpsi[k])))
          y[i,k] ~ dbin(z[i,k] * exp(lp[k]) / (1 + exp(lp[k])), 3)
        }
      }
      N <- n + sum(w[(n+1):(n+nz)])
    }"""
    return Case(model, {"y": y, "n": 12, "nz": 10}, "omega mu.psi mu.p sd.p N", {"w": np.ones(22), "z": y > 0})


def n_mixture(rng):
    x = rng.normal(size=50)
    y = rng.binomial(rng.poisson(np.exp(2 + x / 2))[:, None], 0.6, (50, 3))
    model = """model {
      a ~ dnorm(0, 0.1); b ~ dnorm(0, 0.1); p ~ dunif(0, 1)
      for (i in 1:R) {
        N[i] ~ dpois(lambda[i]); log(lambda[i]) <- a + b * x[i]
        for (j in 1:T) {
          C[i,j] ~ dbin(p, N[i]); C.new[i,j] ~ dbin(p, N[i]); e[i,j] <- p * N[i]
          E[i,j] <- pow((C[i,j] - e[i,j]), 2) / (e[i,j] + 0.5)
          E.new[i,j] <- pow((C.new[i,j] - e[i,j]), 2) / (e[i,j] + 0.5)
        }
      }
      totalN <- sum(N[]); fit <- sum(E[,]); fit.new <- sum(E.new[,]); bpv <- step(fit.new - fit)
    }"""
    return Case(model, {"C": y, "x": x, "R": 50, "T": 3}, "a b p totalN fit bpv", {"N": y.max(axis=1) + 1})


def open_n_mixture(rng):
    n = np.zeros((15, 4), int)
    for t in range(4):
        n[:, t] = rng.binomial(n[:, t - 1], 0.7) + rng.poisson(2 if t else 8, 15)
    y = rng.binomial(n[..., None], 0.7, (15, 4, 2))
    model = """model {
      lambda ~ dunif(0, 100); phi ~ dunif(0, 1); gamma ~ dunif(0, 10); p ~ dunif(0, 1)
      for (i in 1:15) {
        N[i,1] ~ dpois(lambda)
        for (t in 2:4) { S[i,t-1] ~ dbin(phi, N[i,t-1]); R[i,t-1] ~ dpois(gamma); N[i,t] <- S[i,t-1] + R[i,t-1] }
        for (t in 1:4) { for (j in 1:2) { y[i,t,j] ~ dbin(p, N[i,t]) } }
      }
    }"""
    first = np.where(np.arange(4) == 0, n, NA)
    return Case(model, {"y": y}, "lambda phi gamma p", {"N": first, "S": np.zeros((15, 3)), "R": n[:, 1:]})


def _histories(rng, count, occasions):
    first = rng.integers(occasions - 1, size=count)[:, None]
    t = np.arange(occasions)
    alive = (t >= first) & (t < first + rng.geometric(0.3, (count, 1)))
    return first[:, 0] + 1, (alive & (rng.random(alive.shape) < 0.6)) | (t == first), t + 1 > first + 1


def cormack_jolly_seber(rng):
    first, y, later = _histories(rng, 100, 6)
    model = """model {
      for (i in 1:nind) { for (t in f[i]:(n.occasions-1)) { logit(phi[i,t]) <- mu + eps[t]; p[i,t] <- mean.p } }
      for (t in 1:(n.occasions-1)) { eps[t] ~ dnorm(0, tau) }
      mean.phi ~ dunif(0, 1); mu <- log(mean.phi / (1-mean.phi)); sigma ~ dunif(0, 2); tau <- pow(sigma, -2)
      mean.p ~ dunif(0, 1)
      for (i in 1:nind) {
        z[i,f[i]] <- 1
        for (t in (f[i]+1):n.occasions) {
          z[i,t] ~ dbern(mu1[i,t]); mu1[i,t] <- phi[i,t-1] * z[i,t-1]
          y[i,t] ~ dbern(mu2[i,t]); mu2[i,t] <- p[i,t-1] * z[i,t]
        }
      }
    }"""
    known = later & (np.cumsum(y[:, ::-1], axis=1)[:, ::-1] > 0)
    data = {"y": y, "f": first, "nind": 100, "n.occasions": 6, "z": np.where(known, 1, NA)}
    return Case(model, data, "mean.phi mean.p sigma", {"z": np.where(later & ~known, 0, NA)})


def m_array(rng):
    chances = np.triu(0.7 ** (1 + np.abs(lag := np.subtract.outer(range(5), range(5)))) * 0.5 ** (1 + np.abs(lag)))
    marr = [rng.multinomial(80, [*row, 1 - row.sum()]) for row in chances]
    model = """model {
      for (t in 1:(n-1)) { phi[t] ~ dunif(0, 1); q[t] <- 1 - p; r[t] <- sum(marr[t, ]) }
      p ~ dunif(0, 1)
      for (t in 1:(n-1)) {
        marr[t,1:n] ~ dmulti(pr[t, ], r[t])
        pr[t,t] <- phi[t]*p
        for (j in (t+1):(n-1)) { pr[t,j] <- prod(phi[t:j])*prod(q[t:(j-1)])*p }
        for (j in 1:(t-1)) { pr[t,j] <- 0 }
        pr[t,n] <- 1-sum(pr[t,1:(n-1)])
        marr.new[t,1:n] ~ dmulti(pr[t, ], r[t])
        for (j in 1:n) { E[t,j] <- pow((pow(marr.new[t,j], 0.5)-pow(r[t]*pr[t,j], 0.5)), 2) }
      }
      fit.new <- sum(E[,])
    }"""
    return Case(model, {"marr": marr, "n": 6}, "phi p fit.new", for_jags={"sum(marr[t, ])": "80"})


def multi_state(rng):
    first, seen, later = _histories(rng, 80, 6)
    site = 1 + np.cumsum(rng.random(seen.shape) < 0.3, axis=1) % 2
    model = """model {
      for (s in 1:2) { phi[s] ~ dunif(0, 1); psi[s] ~ dunif(0, 1); p[s] ~ dunif(0, 1) }
      for (i in 1:nind) {
        for (t in f[i]:(K-1)) {
          ps[1,i,t,1] <- phi[1] * (1-psi[1]); ps[1,i,t,2] <- phi[1] * psi[1]; ps[1,i,t,3] <- 1-phi[1]
          ps[2,i,t,1] <- phi[2] * psi[2]; ps[2,i,t,2] <- phi[2] * (1-psi[2]); ps[2,i,t,3] <- 1-phi[2]
          ps[3,i,t,1] <- 0; ps[3,i,t,2] <- 0; ps[3,i,t,3] <- 1
          po[1,i,t,1] <- p[1]; po[1,i,t,2] <- 0; po[1,i,t,3] <- 1-p[1]
          po[2,i,t,1] <- 0; po[2,i,t,2] <- p[2]; po[2,i,t,3] <- 1-p[2]
          po[3,i,t,1] <- 0; po[3,i,t,2] <- 0; po[3,i,t,3] <- 1
        }
        z[i,f[i]] <- y[i,f[i]]
        for (t in (f[i]+1):K) { z[i,t] ~ dcat(ps[z[i,t-1], i, t-1,]); y[i,t] ~ dcat(po[z[i,t], i, t-1,]) }
      }
    }"""
    data = {"y": np.where(seen, site, 3), "f": first, "nind": 80, "K": 6}
    return Case(model, data, "phi psi p", {"z": np.where(later, site, NA)})


def jolly_seber(rng):
    y = np.vstack([_histories(rng, 40, 5)[1], np.zeros((40, 5))])
    model = """model {
      phi ~ dunif(0, 1); p ~ dunif(0, 1); for (t in 1:K) { gamma[t] ~ dunif(0, 1); N[t] <- sum(z[1:M,t]) }
      for (i in 1:M) {
        z[i,1] ~ dbern(gamma[1])
        for (t in 2:K) {
          q[i,t-1] <- 1-z[i,t-1]
          z[i,t] ~ dbern(phi * z[i,t-1] + gamma[t] * prod(q[i,1:(t-1)]))
        }
        for (t in 1:K) { y[i,t] ~ dbern(z[i,t] * p) }
        Nalive[i] <- 1-equals(sum(z[i,]), 0)
      }
      Nsuper <- sum(Nalive[])
    }"""
    return Case(model, {"y": y, "M": 80, "K": 5}, "phi p gamma Nsuper", {"z": np.ones((80, 5))})


def spatial_capture(rng):
    traps = np.array([(a, b) for a in range(1, 5) for b in range(1, 5)])
    centres = rng.uniform(0, 5, (20, 2))
    y = rng.binomial(5, 0.4 * np.exp(-((centres[:, None] - traps) ** 2).sum(axis=2) / 0.6))
    y = np.vstack([y[y.any(axis=1)], np.zeros((40, 16))])[:45]
    model = """model {
      p0 ~ dunif(0, 1); sigma ~ dunif(0, 3); psi ~ dunif(0, 1)
      for (i in 1:M) {
        z[i] ~ dbern(psi); s[i,1] ~ dunif(xlim[1], xlim[2]); s[i,2] ~ dunif(xlim[1], xlim[2])
        for (j in 1:J) {
          d[i,j] <- pow(pow(s[i,1]-X[j,1],2) + pow(s[i,2]-X[j,2],2), 0.5)
          y[i,j] ~ dbin(p[i,j], 5); p[i,j] <- z[i]*p0*exp(-d[i,j]*d[i,j]/(2*sigma*sigma))
        }
      }
      N <- sum(z[])
    }"""
    return Case(model, {"y": y, "X": traps, "M": 45, "J": 16, "xlim": [0, 5]}, "p0 sigma N", {"z": np.ones(45)})


def distance_sampling(rng):
    x = rng.uniform(0, 400, 100)
    x = x[rng.random(100) < np.exp(-(x**2) / 2 / 150**2)]
    model = """model {
      sigma ~ dunif(0, 1000); psi ~ dunif(0, 1)
      for (i in 1:(nind+nz)) {
        z[i] ~ dbern(psi); x[i] ~ dunif(0, B)
        logp[i] <- -((x[i]*x[i])/(2*sigma*sigma)); p[i] <- exp(logp[i]); mu[i] <- z[i]*p[i]; y[i] ~ dbern(mu[i])
      }
      N <- sum(z[1:(nind + nz)])
    }"""
    y = np.r_[np.ones(len(x)), np.zeros(150)]
    data = {"x": np.r_[x, [NA] * 150], "y": y, "nind": len(x), "nz": 150, "B": 400}
    return Case(model, data, "sigma psi N", {"z": y, "sigma": 200})


def state_space_counts(rng):
    y = 300 + np.cumsum(rng.normal(5, 12, 20)) + rng.normal(0, 15, 20)
    model = """model {
      N.est[1] ~ dunif(0, 500); mean.lambda ~ dunif(0, 10)
      sigma.proc ~ dunif(0, 10); tau.proc <- pow(sigma.proc, -2)
      sigma.obs ~ dunif(0, 100); tau.obs <- pow(sigma.obs, -2)
      for (t in 1:(T-1)) { lambda[t] ~ dnorm(mean.lambda, tau.proc); N.est[t+1] <- N.est[t] * lambda[t] }
      for (t in 1:T) { y[t] ~ dnorm(N.est[t], tau.obs) }
    }"""
    inits = {"mean.lambda": 1, "sigma.proc": 1, "sigma.obs": 10, "N.est": [300] + [NA] * 19}
    return Case(model, {"y": y, "T": 20}, "mean.lambda sigma.proc sigma.obs", inits)


def integrated_population(rng):
    model = """model {
      N1[1] ~ dnorm(100, 0.0001)I(0,); Nad[1] ~ dnorm(100, 0.0001)I(0,)
      sj ~ dbeta(30, 70); sa ~ dbeta(55, 45); f ~ dunif(0, 20); tauy <- pow(sigma.y, -2); sigma.y ~ dunif(0, 50)
      for (t in 2:8) { N1[t] ~ dpois(f / 2 * sj * Ntot[t-1]); Nad[t] ~ dbin(sa, Ntot[t-1]) }
      for (t in 1:8) { Ntot[t] <- round(Nad[t] + N1[t]); y[t] ~ dnorm(Ntot[t], tauy); J[t] ~ dpois(30 * f) }
    }"""
    data = {"y": rng.normal(90, 12, 8), "J": rng.poisson(90, 8)}
    inits = {"N1": [45] * 8, "Nad": [45] * 8, "f": 3}
    return Case(model, data, "sj sa f sigma.y Ntot", inits, {"I(0,)": "T(0,)"})
