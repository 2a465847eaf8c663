import numpy as np

from tests.benchmarks.textbook import Case

NA = np.nan


def zeros_trick(rng):
    y = rng.poisson(3, 80) * (rng.random(80) < 0.7)
    model = """model {
      C <- 10000
      for (i in 1:N) {
        zeros[i] <- 0; zeros[i] ~ dpois(phi[i]); phi[i] <- -ll[i] + C
        ll[i] <- log(p0 * equals(y[i], 0) + (1 - p0) * exp(-mu + y[i] * log(mu) - loggam(y[i] + 1)))
      }
      p0 ~ dbeta(1, 1); mu ~ dgamma(0.01, 0.01)
    }"""
    return Case(model, {"y": y, "N": 80}, "p0 mu", {}, {"zeros[i] <- 0;": ""}, {"zeros": np.zeros(80)})


def ones_trick(rng):
    model = """data { for (i in 1:N) { ones[i] <- 1 } }
    model {
      for (i in 1:N) { ones[i] ~ dbern(L[i] / 1000); L[i] <- exp(-z[i] - exp(-z[i])) / s; z[i] <- (y[i] - m) / s }
      m ~ dnorm(0, 1.0E-6); s ~ dunif(0, 100)
    }"""
    return Case(model, {"y": rng.gumbel(150, 12, 40), "N": 40}, "m s", {"m": 140, "s": 20})


def variable_selection(rng):
    x = rng.normal(size=(50, 4))
    model = """model {
      for (i in 1:n) { y[i] ~ dnorm(mu[i], tau); mu[i] <- b0 + inprod(X[i,], gb[]) }
      for (j in 1:p) { g[j] ~ dbern(0.5); b[j] ~ dnorm(0, prec[g[j] + 1]); gb[j] <- g[j] * b[j]
        code[j] <- g[j] * pow(2, j - 1) }
      prec[1] <- 10; prec[2] <- 0.5; b0 ~ dnorm(0, 0.001); tau ~ dgamma(0.01, 0.01)
      mdl <- 1 + sum(code[]); for (m in 1:pow(2, p)) { pmdl[m] <- equals(m, mdl) }
    }"""
    return Case(
        model,
        {"X": x, "y": x @ [1, 0.3, 0, 0] + rng.normal(size=50), "n": 50, "p": 4},
        "g gb tau mdl",
        for_jags={"pow(2, p)": "16"},
    )


def missing_covariates(rng):
    age, group = rng.normal(50, 10, 60), rng.integers(1, 4, 60)
    y = 0.1 * age + group + rng.normal(size=60)
    model = """model {
      for (i in 1:60) {
        y[i] ~ dt(mu[i], tau, 4); mu[i] <- a + b * (age[i] - mean(age[])) + g[group[i]]
        age[i] ~ dnorm(m, t); group[i] ~ dcat(q[1:3])
      }
      g[1] <- 0; g[2] ~ dnorm(0, 0.01); g[3] ~ dnorm(0, 0.01); q[1:3] ~ ddirch(ones[])
      a ~ dnorm(0, 1.0E-4); b ~ dnorm(0, 1.0E-4); m ~ dnorm(0, 1.0E-6); t ~ dgamma(0.01, 0.01); tau ~ dgamma(0.01, 0.01)
    }"""
    data = {"y": y, "age": np.r_[[NA] * 8, age[8:]], "group": np.r_[group[:-8], [NA] * 8], "ones": [1] * 3}
    return Case(model, data, "a b g m q tau", {"m": 50, "t": 0.01})


def arma(rng):
    y = np.convolve(rng.normal(size=80), [1, 0.9, 0.4, 0.2], "same")
    model = """model {
      eps[1] <- 0
      for (t in 2:T) { y[t] ~ dnorm(m[t], tau); m[t] <- c + phi * y[t-1] + theta * eps[t-1]; eps[t] <- y[t] - m[t] }
      c ~ dnorm(0, 0.01); phi ~ dunif(-1, 1); theta ~ dunif(-1, 1); tau ~ dgamma(0.01, 0.01); ahead <- y[T]
    }"""
    return Case(model, {"y": np.r_[y, NA, NA], "T": 82}, "c phi theta tau ahead")


def stochastic_volatility(rng):
    model = """model {
      mu ~ dnorm(0, 0.1); phistar ~ dbeta(20, 1.5); itau2 ~ dgamma(2.5, 0.025); phi <- 2 * phistar - 1
      theta0 ~ dnorm(mu, itau2); thmean[1] <- mu + phi * (theta0 - mu)
      for (t in 2:n) { thmean[t] <- mu + phi * (theta[t-1] - mu) }
      for (t in 1:n) { theta[t] ~ dnorm(thmean[t], itau2); y[t] ~ dnorm(0, 1 / exp(theta[t])) }
      tau <- sqrt(1 / itau2)
    }"""
    return Case(model, {"y": rng.normal(0, np.exp(0.6 * np.sin(np.arange(100) / 12))), "n": 100}, "mu phi tau")


def stick_breaking(rng):
    model = """model {
      for (i in 1:40) { y[i] ~ dpois(rate[S[i]]); S[i] ~ dcat(p[]); for (j in 1:C) { in.j[i,j] <- equals(j, S[i]) } }
      q[1] <- r[1]; for (j in 2:C) { q[j] <- r[j] * (1 - r[j-1]) * q[j-1] / r[j-1] }
      for (j in 1:C) { p[j] <- q[j] / sum(q[]); r[j] ~ dbeta(1, 1); rate[j] ~ dgamma(1, 0.1)
        used[j] <- step(sum(in.j[,j]) - 1) }
      K <- sum(used[]); first <- rate[S[1]]
    }"""
    return Case(model, {"y": rng.poisson([2] * 25 + [12] * 15), "C": 6}, "K first")


def overdispersed_counts(rng):
    x = np.column_stack([np.ones(80), rng.normal(1990, 10, 80) - 1900])
    model = """model {
      log(mu[1:N]) <- X %*% beta
      for (i in 1:N) { y[i] ~ dnegbin(r / (r + mu[i]), r) }
      beta ~ dmnorm(b0, B0); r ~ dunif(0, 50)
    }"""
    data = {"X": x, "y": rng.negative_binomial(3, 3 / (3 + np.exp(0.05 * x[:, 1] - 2))), "N": 80}
    adapted = {"log(mu[1:N]) <- X %*% beta": "for (i in 1:N) { log(mu[i]) <- X[i,] %*% beta }"}
    return Case(model, data | {"b0": [0, 0], "B0": np.eye(2) / 100}, "beta r", {}, adapted)
