import numpy as np
from scipy.special import expit

from tests.benchmarks.textbook import Case

NA = np.nan


def signal_detection(rng):
    model = """model{
      for (i in 1:k){
        h[i] ~ dbin(thetah[i],s); f[i] ~ dbin(thetaf[i],n)
        thetah[i] <- phi(d[i]/2-c[i]); thetaf[i] <- phi(-d[i]/2-c[i])
        c[i] ~ dnorm(muc,lambdac); d[i] ~ dnorm(mud,lambdad)
      }
      muc ~ dnorm(0,.001); mud ~ dnorm(0,.001); lambdac ~ dgamma(.001,.001); lambdad ~ dgamma(.001,.001)
      sigmac <- 1/sqrt(lambdac); sigmad <- 1/sqrt(lambdad)
    }"""
    data = {"h": rng.binomial(20, rng.beta(8, 2, 20)), "f": rng.binomial(20, rng.beta(2, 6, 20))}
    return Case(model, data | {"k": 20, "s": 20, "n": 20}, "muc mud sigmac sigmad")


def latent_groups(rng):
    model = """model{
      for (i in 1:p){
        z[i] ~ dbern(0.5); phi[i] ~ dnorm(mu,lambda)T(0,1)
        theta[i] <- equals(z[i],0)*psi+equals(z[i],1)*phi[i]; k[i] ~ dbin(theta[i],n)
      }
      psi <- 0.5; mu ~ dbeta(1,1)I(.5,1); lambda <- 100; knowers <- sum(z[])
    }"""
    k = rng.binomial(40, [0.5] * 5 + [0.85] * 10)
    return Case(model, {"k": k, "p": 15, "n": 40}, "mu knowers", for_jags={"I(.5,1)": "T(.5,1)"})


def normal_mixture(rng):
    model = """model {
      for (i in 1:N) { y[i] ~ dnorm(mu[T[i]], tau[T[i]]); T[i] ~ dcat(P[]) }
      P[1:3] ~ ddirch(alpha[]); mu[1:3] <- sort(mu0)
      for (k in 1:3) { alpha[k] <- 1; mu0[k] ~ dnorm(0, 0.01); tau[k] ~ dgamma(2, 2) }
    }"""
    return Case(model, {"y": rng.normal(np.repeat([-5, 0, 6], 30)), "N": 90}, "mu P tau", {"mu0": [-4, 0, 4]})


def item_response(rng):
    y = 1.0 * (rng.random((100, 6)) < expit(rng.normal(size=(100, 1)) - np.linspace(-1, 1, 6)))
    y[rng.random(y.shape) < 0.05] = NA
    model = """model {
      for (i in 1:n) { theta[i] ~ dnorm(0, 1)
        for (j in 1:p) { Y[i, j] ~ dbern(g[j] + (1 - g[j]) * ilogit(a[j] * (theta[i] - b[j]))) } }
      for (j in 1:p) { a[j] ~ dnorm(1, 4) I(0, ); b[j] ~ dnorm(0, 1); g[j] ~ dbeta(2, 20) }
    }"""
    return Case(model, {"Y": y, "n": 100, "p": 6}, "a b g", for_jags={"I(0, )": "T(0, )"})


def graded_response(rng):
    y = 1 + np.digitize(rng.normal(size=(60, 1)) + rng.logistic(size=(60, 3)), [-1, 0, 1.2])
    model = """model {
      for (i in 1:60) { theta[i] ~ dnorm(0, 1)
        for (j in 1:3) {
          Y[i,j] ~ dcat(prob[i,j,1:K[j]])
          for (k in 1:(K[j]-1)) { logit(P[i,j,k]) <- kappa[j,k] - theta[i] }
          P[i,j,K[j]] <- 1; prob[i,j,1] <- P[i,j,1]
          for (k in 2:K[j]) { prob[i,j,k] <- P[i,j,k] - P[i,j,k-1] }
      } }
      for (j in 1:3) { for (k in 1:(K[j]-1)) {
        star[j,k] ~ dnorm(0, 0.2); kappa[j,k] <- ranked(star[j,1:(K[j]-1)], k) } }
    }"""
    sort = {"; kappa[j,k] <- ranked(star[j,1:(K[j]-1)], k) }": "}; kappa[j,1:3] <- sort(star[j,])"}
    return Case(model, {"Y": y, "K": [4] * 3}, "kappa", {"star": [[-1, 0, 1]] * 3}, sort)


def processing_tree(rng):
    model = """model {
      for (i in 1:n) {
        k[i,1:4] ~ dmulti(theta[i,1:4], 30)
        theta[i,1] <- c[i]*r[i]; theta[i,2] <- (1-c[i])*pow(u[i],2)
        theta[i,3] <- (1-c[i])*2*u[i]*(1-u[i]); theta[i,4] <- c[i]*(1-r[i])+(1-c[i])*pow(1-u[i],2)
        probit(c[i]) <- d[i,1]; probit(r[i]) <- d[i,2]; probit(u[i]) <- d[i,3]
        d[i,1:3] ~ dmnorm(mu[1:3], Tinv[1:3,1:3])
      }
      for (j in 1:3) { mu[j] ~ dnorm(0, 1); sigma[j] <- sqrt(T[j,j]) }
      Tinv[1:3,1:3] ~ dwish(I[1:3,1:3], 6); T[1:3,1:3] <- inverse(Tinv[,])
      rho <- T[1,2] / (sigma[1] * sigma[2])
    }"""
    return Case(model, {"k": rng.multinomial(30, [0.3, 0.1, 0.25, 0.35], 12), "n": 12, "I": np.eye(3)}, "mu sigma rho")


def ordered_probit(rng):
    x = rng.normal(size=80)
    y = 1 + np.digitize(3 + x + rng.normal(size=80), [1.5, 2.5, 3.5, 4.5])
    model = """data { n <- length(y); xm <- mean(x); for (i in 1:length(y)) { zx[i] <- (x[i] - xm) / sd(x) } }
    model {
      for (i in 1:n) {
        y[i] ~ dcat(pr[i,1:5]); mu[i] <- b0 + b1 * zx[i]
        pr[i,1] <- pnorm(thresh[1], mu[i], 1/sigma^2)
        for (k in 2:4) { pr[i,k] <- max(0, pnorm(thresh[k], mu[i], 1/sigma^2) - pnorm(thresh[k-1], mu[i], 1/sigma^2)) }
        pr[i,5] <- 1 - pnorm(thresh[4], mu[i], 1/sigma^2)
      }
      b0 ~ dnorm(3, 1/5^2); b1 ~ dnorm(0, 1/5^2); sigma ~ dunif(5/1000, 50)
      for (k in 2:3) { thresh[k] ~ dnorm(k+0.5, 1/2^2) }
    }"""
    return Case(model, {"y": y, "x": x, "thresh": [1.5, NA, NA, 4.5]}, "b0 b1 sigma thresh")


def latent_probit(rng):
    x = rng.normal(size=50)
    y = np.digitize(latent := x + rng.normal(size=50), [-0.5, 0.7])
    model = """model {
      for (i in 1:50) { y[i] ~ dinterval(z[i], cut); z[i] ~ dnorm(b * x[i], 1) }
      b ~ dnorm(0, 0.1); for (k in 1:2) { raw[k] ~ dnorm(0, 0.1) }; cut <- sort(raw)
    }"""
    return Case(model, {"y": y, "x": x}, "b cut", {"z": latent, "raw": [-0.5, 0.7]})


def change_point(rng):
    model = """model{
      mu[1] ~ dnorm(0,.001); mu[2] ~ dnorm(0,.001); lambda ~ dgamma(.001,.001); sigma <- 1/sqrt(lambda)
      tau ~ dunif(0,n)
      for (i in 1:n){ z[i] <- step(t[i]-tau); z1[i] <- z[i]+1; c[i] ~ dnorm(mu[z1[i]],lambda) }
    }"""
    return Case(model, {"c": rng.normal([38] * 70 + [30] * 50, 6), "t": range(1, 121), "n": 120}, "mu sigma tau")


def correlation(rng):
    model = """model{
      for (i in 1:n){ x[i,1:2] ~ dmnorm(mu[],TI[,]) }
      for (j in 1:2) { mu[j] ~ dnorm(0,.001); lambda[j] ~ dgamma(.001,.001); sigma[j] <- 1/sqrt(lambda[j]) }
      r ~ dunif(-1,1)
      T[1,1] <- 1/lambda[1]; T[1,2] <- r*sigma[1]*sigma[2]; T[2,1] <- r*sigma[1]*sigma[2]; T[2,2] <- 1/lambda[2]
      TI[1:2,1:2] <- inverse(T[1:2,1:2])
    }"""
    return Case(model, {"x": rng.multivariate_normal([1, 100], [[0.1, -2], [-2, 90]], 20), "n": 20}, "mu sigma r")


def unknown_number(rng):
    model = """model{
      for (i in 1:m){ k[i] ~ dbin(theta,n) }
      theta ~ dbeta(20,10); n ~ dcat(p[]); for (i in 1:nmax){ p[i] <- 1/nmax }
    }"""
    return Case(model, {"k": rng.binomial(40, 0.7, 5), "m": 5, "nmax": 500}, "theta n")


def hidden_markov(rng):
    state = np.cumsum(rng.random(120) < 0.1) % 2
    model = """model {
      s[1] ~ dcat(start[]); for (t in 2:N) { s[t] ~ dcat(A[s[t-1], 1:2]) }
      for (t in 1:N) { y[t] ~ dpois(rate[s[t]]) }
      for (k in 1:2) { A[k, 1:2] ~ ddirich(start[]) }
      rate[1] ~ dgamma(1, 0.1); rate[2] <- rate[1] + gap; gap ~ dexp(0.1)
    }"""
    return Case(model, {"y": rng.poisson(2 + 6 * state), "N": 120, "start": [1, 1]}, "A rate")
